{%- extends "stock/manage_assignments.tpl" -%}

{#- Status, Release, Collect and Release Feedback belong to nbgrader's exchange. -#}
{%- block head -%}
{{ super() }}
<style>.table-hover tr > :is(:nth-child(3), :nth-child(7), :nth-child(8), :nth-child(11)) { display: none; }</style>
<script>$(document).ajaxComplete(() => $(".release-feedback").empty());</script>
{%- endblock -%}

{%- block messages -%}
<p>Click a name to edit its notebooks. <b>Generate</b> writes the students' copy, and <b>Preview</b>
opens its folder. Hand that out through your LMS, and grade what comes back with
<code>mlnotes grade submissions.zip</code>.</p>
{%- endblock -%}
