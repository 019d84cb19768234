{%- extends "stock/manage_submissions.tpl" -%}

{#- Release Feedback belongs to nbgrader's exchange. -#}
{%- block head -%}
{{ super() }}
<style>.table-hover tr > :nth-child(8) { display: none; }</style>
<script>$(document).ajaxComplete(() => $(".release-feedback").empty());</script>
{%- endblock -%}

{%- block messages -%}
<p><b>Autograde</b> runs one student's work again, confined. To regrade everyone, run
<code>mlnotes grade</code> again. <code>nbgrader autograde</code> has no sandbox.
A score that is held for review shows as needing manual grading, and <code>report.html</code> says why.</p>
{%- endblock -%}
