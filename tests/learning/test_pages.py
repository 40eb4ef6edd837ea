import pytest
from django.urls import reverse

from mlcore import recipes
from tagger.accounts.models import Role
from tagger.learning import versions


def models_page(bank):
    return reverse("learning:models", args=[bank.pk])


def form_for(client, bank, recipe, **changes):
    form = client.get(models_page(bank), {"recipe": recipe}).context["form"]
    return {field.name: field.value() for field in form if field.value() is not False} | {"recipe": recipe} | changes


@pytest.mark.parametrize("recipe", recipes.RECIPES)
def test_an_untouched_form_asks_once_for_the_recipe_as_it_is(demo_bank, member, recipe):
    client = member(Role.ADMIN)
    for _click in range(2):
        assert client.post(models_page(demo_bank), form_for(client, demo_bank, recipe)).status_code == 302
    assert demo_bank.jobs.get(kind="train").arguments == {"recipe": recipe, "settings": {}, "seed": 0, "live": False}


def test_a_recipe_is_trained_with_the_settings_given_and_then_shown(demo_bank, member, run_jobs):
    client = member(Role.ADMIN)
    client.post(models_page(demo_bank), form_for(client, demo_bank, "labs", epochs=2, hidden=8, seed=7))
    run_jobs()
    live = versions.live_version(demo_bank)
    assert (live.recipe, live.settings, live.seed) == ("labs", {"epochs": 2, "hidden": 8}, 7)
    assert "hidden=8" in client.get(models_page(demo_bank)).text
    page = client.get(reverse("learning:version", args=[demo_bank.pk, live.number])).text
    assert "first trained model" in page
    assert "Pass 2" in page


def test_a_setting_out_of_range_is_refused(demo_bank, member):
    client = member(Role.ADMIN)
    response = client.post(models_page(demo_bank), form_for(client, demo_bank, "labs", epochs=0))
    assert "epochs" in response.context["form"].errors
    assert not demo_bank.jobs.exists()


def test_only_the_sites_admin_names_files_on_the_server(demo_bank, member):
    client = member(Role.ADMIN)
    client.post(models_page(demo_bank), form_for(client, demo_bank, "bdlan", encoder="some/folder"))
    assert demo_bank.jobs.get().arguments["settings"] == {}


def test_the_page_says_how_many_more_are_needed(bank, member):
    client = member(Role.ADMIN)
    assert "Training needs 20 more tagged questions." in client.get(models_page(bank)).text
    client.post(models_page(bank), form_for(client, bank, "default"))
    assert not bank.jobs.exists()


def test_the_admin_sets_the_recipe_and_the_schedule(bank, member):
    client = member(Role.ADMIN)
    client.post(models_page(bank), form_for(client, bank, "lab", hidden=16, choose="1"))
    client.post(reverse("learning:schedule", args=[bank.pk]), {"schedule": "weekly"})
    learning = versions.learning_of(bank)
    assert (learning.recipe, learning.settings, learning.schedule) == ("lab", {"hidden": 16}, "weekly")
    assert client.get(models_page(bank)).context["form"]["hidden"].value() == 16


def test_rolling_back_takes_one_click_and_an_admin(demo_bank, member, train):
    first, second = train(demo_bank, "names"), train(demo_bank, "names")
    url = reverse("learning:put_live", args=[demo_bank.pk, first.number])
    assert member(Role.LEAD).post(url).status_code == 403
    assert versions.live_version(demo_bank) == second
    assert "Rolled back" in member(Role.ADMIN).post(url, follow=True).text
    assert versions.live_version(demo_bank) == first


def test_a_pruned_version_cannot_go_live(demo_bank, member, train):
    first, *_, last = [train(demo_bank, "names") for _ in range(3)]
    client = member(Role.ADMIN)
    client.post(reverse("learning:prune", args=[demo_bank.pk]))
    page = client.post(reverse("learning:put_live", args=[demo_bank.pk, first.number]), follow=True).text
    assert "no longer kept" in page
    assert versions.live_version(demo_bank) == last
