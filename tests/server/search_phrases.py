"""Phrases in a user's words, each with its app and the names that answer it, or `none` if it is not supported.

A model wrote them before search existed, and they were split by taking every other line. Search is tuned on the first
half only. Never add a word to the vocabulary for the sake of the second.
"""

TUNED = """
dropdown | excel | set_validation
keep the header row visible when scrolling | excel | freeze_panes
get rid of duplicate rows | excel | remove_duplicates
text to columns | excel | split_column
combine two columns | excel | join_columns
highlight cells greater than 100 | excel | add_conditional_format
make the columns wider | excel | set_column_width autofit
show as currency | excel | format_range
make a graph | excel | add_chart
crosstab | excel | add_pivot_table
named range | excel | define_name names
duplicate a worksheet | excel | copy_sheet
password protect the sheet | excel | protect_sheet
paste values only | excel | copy_range
order rows alphabetically | excel | sort
which cells feed this formula | excel | trace
what changed between two versions | excel | compare
numbers stored as text | excel | parse_numbers audit profile
uppercase | excel | change_case
format painter | excel | copy_formats
make it look professional | excel | improve_readability
vlookup | excel | set_formulas derive_column
write a value into a cell | excel | set_values
fit on one page | excel | set_page
add sparklines | excel | add_sparklines
secondary axis | excel | add_chart update_chart
box plot | excel | add_chart
unpivot | excel | unpivot
turn on track changes | word | set_tracking
find and replace | word | replace_text
double line spacing | word | format_paragraphs
bullet points | word | set_list insert_markdown
TOC | word | insert_table_of_contents
landscape | word | set_page
start a new page | word | insert_break
hyperlink | word | add_link
word count | word | overview
answer a comment | word | reply_to_comment
fill in a form | word | fill_template set_content_control
add a row to a table | word | insert_rows
save as pdf | word | office_export
mail merge | word | mail_merge
blackline two versions | word | redline
combine reviewers copies | word | combine_reviews
insert an equation | word | insert_equation
spell check | word | none
new slide | powerpoint | add_slide
speaker notes | powerpoint | set_notes notes
bring to front | powerpoint | order_shape
what changed between two versions of the deck | powerpoint | compare
fill the placeholders of a template | powerpoint | fill_template
find off brand fonts | powerpoint | layout_check
draw an arrow between boxes | powerpoint | add_connector
slide numbers | powerpoint | set_footer
reuse a slide from another presentation | powerpoint | copy_slide
change the chart data | powerpoint | update_chart
screenshot of a slide | powerpoint | office_render
slide background | powerpoint | set_background
animate the bullets | powerpoint | add_animation
embed a video | powerpoint | none
add a dependency | project | link_tasks
public holiday | project | add_calendar_exception
mark a task 50% done | project | record_progress
give a task to someone | project | assign_resources
add a milestone | project | add_tasks
how late are we against the baseline | project | variance
four day work week | project | set_working_hours
revert my last change | project | office_undo
import from Primavera | project | office_export
fast track the schedule | project | recovery
reschedule uncompleted work | project | reschedule_unfinished
"""

UNTUNED = """
only allow numbers between 1 and 10 | excel | set_validation
lock the top row | excel | freeze_panes
dedupe the list | excel | remove_duplicates
separate first and last names | excel | split_column
concatenate | excel | join_columns
heat map | excel | add_conditional_format
fit column width to contents | excel | autofit
put a border around the cells | excel | format_range
pie chart | excel | add_chart
total sales by region | excel | query write_summary add_pivot_table
new tab | excel | add_sheet
unhide columns | excel | show_columns
load a csv file | excel | import_csv
cut and paste cells | excel | move_range
autofilter | excel | set_filter
find mistakes in the model | excel | audit
solve for an input | excel | goal_seek seek_goal
strip extra spaces | excel | trim_text
drag a formula down | excel | fill_range set_formulas
insert a logo | excel | add_image
allow circular references | excel | set_calculation
fuzzy match | excel | similar
add a totals row to a table | excel | update_table
print area | excel | set_page
add a slicer | excel | add_slicer
group pivot dates by month | excel | update_pivot_table add_pivot_table
what-if data table | excel | add_data_table
run a macro | excel | none
group rows so they collapse | excel | group_rows
accept all revisions | word | accept_changes
make a word bold | word | format_text
centre the title | word | format_paragraphs
numbered list | word | set_list insert_markdown
page numbers in the footer | word | set_footer
change the margins | word | set_page
endnote | word | insert_footnote
remove metadata before sending | word | clean_document
list the headings | word | outline
refer to another clause | word | insert_cross_reference
add a photo | word | insert_image
change the author property | word | set_properties
diff two contracts | word | compare
add a watermark | word | set_watermark
redact names | word | redact
translate to French | word | none
reorder slides | powerpoint | move_slide
presenter script | powerpoint | set_notes notes
space shapes evenly | powerpoint | distribute_shapes
resize a picture | powerpoint | format_shape
text is overflowing | powerpoint | layout_check
skip a slide in the show | powerpoint | hide_slide
edit the slide title | powerpoint | set_text
keep figures in sync with Excel | powerpoint | link_figure link_figures refresh_links links
add transitions | powerpoint | set_transition
change theme colours | powerpoint | set_theme
crop an image | powerpoint | format_shape
set a predecessor | project | link_tasks
vacation for one person | project | add_calendar_exception
who is overallocated | project | overloads
change a task's duration | project | update_tasks
make it a subtask | project | indent_tasks
CPI and SPI | project | earned_value
gantt chart | project | office_render
hourly rate | project | update_resources add_resources resources
monte carlo risk analysis | project | none
"""


def grade(agent, phrases):
    """Each phrase with the place of its first right answer: 1 for the best, 0 for none, -1 for a false "unsupported".

    For a missing feature, the right answer is to say so and offer nothing in that app.
    """
    places = {}
    for line in phrases.strip().splitlines():
        words, app, names = (part.strip() for part in line.split("|"))
        found = agent.call("office_help", search=words, app=app).succeeded().data
        missing = any(app in row["apps"] for row in found.get("not_supported", ()))
        right = [match["name"] in names.split() and match["app"] in (app, "all") for match in found["matches"]]
        if names == "none":
            places[words] = int(missing)
        else:
            places[words] = right.index(True) + 1 if any(right) else -int(missing)
    return places
