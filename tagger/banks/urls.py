from django.urls import path

from tagger.banks import exports, imports, question, questions, tree

app_name = "banks"
urlpatterns = [
    path("imports/", imports.import_list, name="imports"),
    path("imports/<int:import_id>/", imports.import_page, name="import"),
    path("imports/<int:import_id>/confirm/", imports.confirm, name="confirm_import"),
    path("imports/<int:import_id>/undo/", imports.undo, name="undo_import"),
    path("imports/<int:import_id>/discard/", imports.discard, name="discard_import"),
    path("imports/<int:import_id>/rejected/", exports.start_rejected, name="export_rejected"),
    path("exports/", exports.export_list, name="exports"),
    path("exports/<int:job_id>/", exports.download, name="download"),
    path("questions/", questions.question_list, name="questions"),
    path("questions/change/", questions.change, name="change_questions"),
    path("questions/new/", question.edit, name="add_question"),
    path("questions/preview/", question.preview, name="preview_question"),
    path("questions/<int:question_id>/", question.question_page, name="question"),
    path("questions/<int:question_id>/edit/", question.edit, name="edit_question"),
    path("images/<path:name>", question.image, name="image"),
    path("tree/", tree.tree_page, name="tree"),
    path("tree/branch/", tree.branch, name="branch"),
    path("tree/find/", tree.find, name="find_point"),
    path("tree/add/", tree.add, name="add_point"),
    path("tree/copy/", tree.copy, name="copy_tree"),
    path("tree/log/", tree.log, name="tree_log"),
    path("tree/<int:point_id>/edit/", tree.edit, name="edit_point"),
    path("tree/<int:point_id>/<slug:action>/", tree.change, name="change_point"),
    path("tree/proposals/<int:proposal_id>/", tree.answer, name="answer_proposal"),
]
