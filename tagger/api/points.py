from typing import Any

from django.db import transaction
from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from questionbank import limits, tree_editing
from questionbank.importing.turns import lock_bank
from questionbank.models import Import
from questionbank.search import search_points
from questionbank.tree import Node, current_tree, tree_of
from tagger.accounts.models import Role
from tagger.api.endpoints import Endpoints, Id, Input, needs

DETAILS = ("name", "code", "description", "aliases")


class PointSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    path = serializers.ListField(child=serializers.CharField(), help_text="Names, from the top of the tree.")
    name = serializers.CharField()
    code = serializers.CharField()
    description = serializers.CharField()
    aliases = serializers.ListField(child=serializers.CharField())
    retired = serializers.BooleanField(help_text="Itself, or through a point above it.")
    parent = serializers.IntegerField(source="parent_id", allow_null=True)
    children = serializers.SerializerMethodField(help_text="In the tree's order.")

    def get_children(self, node: Node) -> list[int]:
        return [child.id for child in node.children]


class PointInput(Input):
    name = serializers.CharField(max_length=limits.NAME_CHARS)
    code = serializers.CharField(max_length=limits.NAME_CHARS, required=False, allow_blank=True)
    description = serializers.CharField(max_length=limits.QUESTION_CHARS, required=False, allow_blank=True)
    aliases = serializers.ListField(
        child=serializers.CharField(max_length=limits.NAME_CHARS), max_length=100, required=False
    )
    retired = serializers.BooleanField(required=False)
    parent = Id(required=False, allow_null=True)


class SearchInput(Input):
    text = serializers.CharField(max_length=100, help_text="Words of its path, an alias, a code, or pinyin.")


class MergeInput(Input):
    into = Id()


class Points(Endpoints):
    serializer_class = PointSerializer

    @needs(Role.TEACHER)
    def list(self, request: Request, **_path: Any) -> Response:
        """List the tree's knowledge points"""
        tree = tree_of(self.bank)
        rows = self.bank.points.filter(merged_into=None).exclude(added_by__state__in=Import.HIDDEN).values("pk")
        return self.page(
            rows, lambda some: PointSerializer(filter(None, (tree.get(row["pk"]) for row in some)), many=True).data
        )

    @extend_schema(parameters=[SearchInput], responses=PointSerializer(many=True))
    @action(detail=False, pagination_class=None)
    @needs(Role.TEACHER)
    def search(self, request: Request, **_path: Any) -> Response:
        """Find the 20 points that best match some words"""
        return Response(PointSerializer(search_points(self.bank, self.query(SearchInput)["text"]), many=True).data)

    @needs(Role.TEACHER)
    def retrieve(self, request: Request, pk: int, **_path: Any) -> Response:
        """See a point

        The id of a merged point gives the point that it was merged into.
        """
        return self._show(pk)

    @extend_schema(request=PointInput)
    @transaction.atomic
    def create(self, request: Request, **_path: Any) -> Response:
        """Add a point"""
        given = self.body(PointInput)
        pk = tree_editing.add_point(bank=self.bank, author=self.user, name=given["name"], parent_id=given.get("parent"))
        self._change(pk, given)
        return self._show(pk, status=201)

    @extend_schema(request=PointInput)
    @transaction.atomic
    def partial_update(self, request: Request, pk: int, **_path: Any) -> Response:
        """Rename, describe, move, retire or restore a point"""
        lock_bank(self.bank)
        self._change(pk, self.body(PointInput, partial=True))
        return self._show(pk)

    @extend_schema(request=MergeInput)
    @action(detail=True, methods=["post"])
    def merge(self, request: Request, pk: int, **_path: Any) -> Response:
        """Merge a point into another, which takes over its tags, children and names"""
        self._node(pk)
        tree_editing.merge_point(bank=self.bank, author=self.user, point_id=pk, into_id=self.body(MergeInput)["into"])
        return self._show(pk)

    def _change(self, pk: int, given: dict[str, Any]) -> None:
        node = self._node(pk)
        common: dict[str, Any] = {"bank": self.bank, "author": self.user, "point_id": pk}
        details = {name: getattr(node, name) for name in DETAILS}
        if (wanted := {name: given.get(name, value) for name, value in details.items()}) != details:
            tree_editing.edit_point(**common, **wanted)
        if given.get("parent", node.parent_id) != node.parent_id:
            tree_editing.move_point(**common, parent_id=given["parent"])
        if "retired" in given and given["retired"] != self._node(pk).retired:
            (tree_editing.retire_point if given["retired"] else tree_editing.restore_point)(**common)

    def _node(self, pk: int) -> Node:
        if node := current_tree(self.bank).get(pk):
            return node
        raise Http404

    def _show(self, pk: int, status: int = 200) -> Response:
        return Response(PointSerializer(self._node(pk)).data, status=status)
