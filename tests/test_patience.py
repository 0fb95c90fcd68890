"""When the engine gives up on an endpoint, and how far `auto` grows, on a made-up clock."""

import math

from ais_bench.benchmark.core.replies import Reply
from ais_bench.benchmark.models.engine.capacity import START, Capacity
from ais_bench.benchmark.models.engine.faults import Cause, Fault
from ais_bench.benchmark.models.engine.health import Health

ERROR, DOWN = Fault(Cause.TRANSIENT, "500"), Fault(Cause.UNREACHABLE, "refused")


def gives_up(health, fault, now, sent=None):
    """After ten samples have failed alike."""
    for _ in range(10):
        health.failed(fault, sent or now, now, first_for_sample=True)
    return health.out_of_patience(fault, now)


def test_errors_from_the_start_end_the_run_soon():
    health = Health(120)
    assert [gives_up(health, ERROR, now) for now in (1, 10, 20)] == [False, False, True]


def test_a_pause_that_the_server_asked_for_is_no_outage():
    health = Health(120)
    assert not gives_up(health, Fault(Cause.OVERLOADED, "429", retry_after=300), 1)
    assert [gives_up(health, ERROR, now) for now in (302, 400, 430)] == [False, False, True]


def test_a_restart_is_survived_before_the_first_long_reply_has_come():
    for early_errors in (False, True):
        health = Health(120)
        assert not (early_errors and gives_up(health, ERROR, 1))
        health.observe(oldest_in_flight=1, now=600)
        assert not gives_up(health, ERROR, 600, sent=1)
        assert not gives_up(health, DOWN, 659) and not gives_up(health, ERROR, 661)
        assert gives_up(health, DOWN, 730)


def test_auto_grows_before_the_first_reply_only_while_the_server_may_have_room():
    def limit(in_flight, streaming):
        capacity = Capacity(0)
        capacity.tick(11, in_flight, streaming)
        return capacity.limit

    assert limit(START, 0) == limit(START, START) == 2 * START
    assert limit(START, 8) == limit(0, 0) == START


def test_auto_goes_down_to_a_few_requests_only_when_many_are_refused():
    def limit(replies_for_each_refusal):
        capacity = Capacity(0)
        for now in range(1, 100):
            for _ in range(replies_for_each_refusal):
                capacity.replied(Reply.of("A"), 1, capacity.limit)
            capacity.refused(now, now, None, asked_to_wait=False)
        return capacity.limit

    assert (limit(4), limit(1)) == (16, 1)


def test_auto_rises_at_once_while_no_request_waits():
    def limit(slots):
        capacity = Capacity(0)
        for in_flight in range(3, START + 1, 6):
            capacity.replied(Reply.of("A"), math.ceil(in_flight / slots), in_flight)
        return capacity.limit

    assert limit(slots=128) > 2 * START and limit(slots=8) == START
