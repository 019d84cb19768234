{%- extends "stock/manage_assignments.tpl" -%}

{#- Status, Release, Collect and Release Feedback belong to nbgrader's exchange. -#}
{%- block head -%}
{{ super() }}
<style>.table-hover tr > :is(:nth-child(3), :nth-child(7), :nth-child(8), :nth-child(11)) { display: none; }</style>
<script>
$(document).ajaxComplete(() => $(".release-feedback").empty());
if (window === window.top) {  // open folders in JupyterLab, and not in Jupyter Notebook
  linkTo = (type, path) => (index, link) =>
    $(link).attr({href: `${base_url}/lab/tree/${encodeURI(path)}`, target: "_blank"})[0];
}
</script>
{%- endblock -%}

{%- block messages -%}
<p>Click a name to edit its notebooks. <b>Generate</b> writes the students' copy, and <b>Preview</b>
opens its folder. Hand that out through your LMS, and grade what comes back with
<code>mlnotes grade submissions.zip</code>.</p>
{%- endblock -%}
