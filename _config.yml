title: Learning from positive and unlabelled data under covariate shift
author: The puc-lib authors
copyright: "2026"
only_build_toc_files: true
exclude_patterns:
  [".*", "**/.*", _build, build, dist, "*.egg-info", benchmarks, "puc_*", tests, tools, README.md]

# The notebooks are committed with their outputs; tools/chapters.py refreshes them.
execute:
  execute_notebooks: "off"

bibtex_bibfiles: [book/references.bib]

parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath, substitution]

html:
  use_repository_button: false
  use_issues_button: false
  home_page_in_navbar: true

launch_buttons:
  notebook_interface: ""
  binderhub_url: ""

sphinx:
  recursive_update: true
  extra_extensions:
    - sphinx.ext.autodoc
    - sphinx.ext.napoleon
    - sphinx.ext.mathjax
    - sphinx-mathjax-offline
    - sphinx_exercise
    - sphinx_proof
  local_extensions:
    chapter_figure: book/_ext
    downloads: book/_ext
    hide_checks: book/_ext
    offline: book/_ext
  config:
    language: en
    html_static_path: [book/_static]
    html_css_files: [book.css]
    html_js_files: [contents.js, download.js, snippets.js]
    html_favicon: book/_static/favicon.svg
    html_show_copyright: false
    html_context: { default_mode: auto }
    html_theme_options:
      navbar_persistent: []
      logo: { text: PU learning under covariate shift }
    myst_heading_anchors: 0
    nb_merge_streams: true
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    # A claim stores its data, for the ledger, beside the HTML that is shown.
    suppress_warnings: [mystnb.unknown_mime_type]
    bibtex_reference_style: author_year
    bibtex_default_style: plain
    autodoc_typehints: none
    autodoc_member_order: bysource
    napoleon_use_param: false
    napoleon_use_rtype: false
    napoleon_custom_sections: [[Attributes, params_style]]
