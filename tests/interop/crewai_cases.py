"""The CrewAI cases. test_twin.py runs them in CrewAI's own environment, in one process."""

import pytest
from crewai import LLM, Process
from sftrace import MissingRoleFieldError, ToolCallUnavailableError
from sftrace.crewai import adapt
from twins import AGENTS, CALLS, RAISE, RESPONSES, UNSEEN, emitted, received, script, system_of


def llm_of(model):
    return LLM(model="openai/gpt-4o-mini", base_url=model.url)


def crew_of(agent, model, **options):
    system = system_of(agent)
    texts = {spec.role: f"Act as {spec.name}." for spec in system.roles}
    return adapt(
        system,
        goals=texts,
        task_descriptions=texts,
        expected_outputs=texts,
        llm=llm_of(model),
        **options,
    )


@pytest.mark.parametrize("agent", AGENTS)
def test_receives_recorded_responses(model, agent):
    model.script = script(CALLS)
    crew = crew_of(agent, model)
    assert (crew.process == Process.hierarchical) == (agent == "support-team")
    assert crew.kickoff().raw == "done"
    assert RESPONSES[agent] in received(model)


@pytest.mark.parametrize("agent", AGENTS)
def test_raises_a_swallowed_miss_and_runs_again(model, agent):
    crew = crew_of(agent, model, replay_config=RAISE)
    model.script = script(UNSEEN)
    with pytest.raises(ToolCallUnavailableError):
        crew.kickoff()
    with pytest.raises(ToolCallUnavailableError):
        crew.copy().kickoff()
    model.script = script(CALLS)
    crew.kickoff()


def test_arguments_are_offered_and_null_means_omitted(model):
    model.script = script({"lookup_invoice": {"invoice_id": None}})
    with pytest.raises(ToolCallUnavailableError) as caught:
        crew_of("invoice-agent", model, replay_config=RAISE).kickoff()
    assert caught.value.result.arguments == {}
    assert "invoice_id" in model.requests[0]["tools"][0]["function"]["parameters"]["properties"]


def test_names_the_first_missing_field():
    with pytest.raises(MissingRoleFieldError) as caught:
        adapt(system_of("support-team"), goals={"supervisor": "Lead."})
    assert (caught.value.field, caught.value.missing_roles) == ("goal", ["researcher", "writer"])


@pytest.mark.parametrize("agent", AGENTS)
def test_emitted_module_runs(model, agent):
    model.script = script(CALLS)
    system = system_of(agent)
    fields = ("goal", "task", "expected-output")
    options = [f"--{field}={spec.role}=Help." for field in fields for spec in system.roles]
    emitted("crewai", system, *options)(llm=llm_of(model)).kickoff()
    assert RESPONSES[agent] in received(model)
