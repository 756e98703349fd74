from django.urls import path

from actions.api import bulk_commands, bulks, commands, files, kinds, plans, rules, views
from actions.rules import suspension

api_urls = [
    path("actions", views.ActionsView.as_view()),
    path("actions/<slug:action_id>", views.ActionView.as_view()),
    *commands.urls("confirm", "discard", "request-changes", "undo", "retry", "resolve"),
    *commands.urls("withdraw", "claim", "renew", "result", "acknowledge"),
    path("actions/<slug:action_id>/history", views.HistoryView.as_view()),
    *commands.urls("answer", "assign", "request-rationale", "rationale"),
    path("actions/<slug:action_id>/rationales", views.RationalesView.as_view()),
    path("actions/<slug:action_id>/comments", views.CommentsView.as_view()),
    path("bulks", bulks.BulksView.as_view()),
    path("bulks/<slug:bulk_id>", bulks.BulkView.as_view()),
    *bulk_commands.bulk_urls,
    path("plans", plans.PlansView.as_view()),
    path("plans/<slug:plan_id>", plans.PlanView.as_view()),
    *bulk_commands.plan_urls,
    path("kinds", kinds.KindsView.as_view()),
    path("kinds/<str:name>", kinds.KindView.as_view()),
    path("calls", kinds.CallsView.as_view()),
    path("files", files.FilesView.as_view()),
    path("files/<slug:file_id>", files.FileView.as_view()),
    path("files/<slug:file_id>/content", files.ContentView.as_view()),
    path("storage", files.StorageView.as_view()),
    path("storage/files", files.StoredFilesView.as_view()),
    path("storage/clear", files.ClearView.as_view()),
    path("rules", rules.RulesView.as_view()),
    path("rules/replay", rules.ReplayView.as_view()),
    path("rules/suggestions", rules.SuggestionsView.as_view()),
    path("rules/<slug:rule_id>", rules.RuleView.as_view()),
    path("rules/<slug:rule_id>/versions", rules.VersionsView.as_view()),
    rules.command("suspend", suspension.suspend, "Suspend a rule"),
    rules.command("resume", suspension.resume, "Resume a rule"),
    path("pauses", rules.PausesView.as_view()),
    path("pauses/<slug:pause_id>", rules.PauseView.as_view()),
]
