/* A sleep that should end early is a day long, so a broken one hangs until the runner ends it. */
#include "src/base/cancel.h"

#include "tests/unit/unit.h"

static void null_never_stops(void **state)
{
    assert_true(cancel_check(NULL, NULL));
    assert_true(cancel_sleep(NULL, 1, NULL));
    assert_true(cancel_deadline(NULL) == G_MAXINT64);
}

static void a_trigger_reaches_children_only(void **state)
{
    g_autoptr(Cancel) parent = cancel_new(NULL, 0);
    g_autoptr(Cancel) middle = cancel_new(parent, 0);
    g_autoptr(Cancel) sibling = cancel_new(parent, 0);
    g_autoptr(Cancel) child = cancel_new(middle, 0);
    g_autoptr(GError) error = NULL;
    int generation = cancel_generation();

    assert_true(cancel_check(child, NULL));
    cancel_trigger(middle);
    g_clear_pointer(&middle, cancel_unref);
    assert_false(cancel_check(child, &error));
    assert_true(error_is(error, ERR_INTERRUPTED));
    assert_true(cancel_check(parent, NULL));
    assert_true(cancel_check(sibling, NULL));
    assert_true(cancel_generation() > generation);
}

static void the_earlier_deadline_holds(void **state)
{
    g_autoptr(Cancel) parent = cancel_new(NULL, G_TIME_SPAN_DAY);
    g_autoptr(Cancel) longer = cancel_new(parent, 2 * G_TIME_SPAN_DAY);
    g_autoptr(Cancel) endless = cancel_new(parent, 0);
    g_autoptr(Cancel) shorter = cancel_new(parent, G_TIME_SPAN_HOUR);

    assert_int_equal(cancel_deadline(longer), cancel_deadline(parent));
    assert_int_equal(cancel_deadline(endless), cancel_deadline(parent));
    assert_true(cancel_deadline(shorter) < cancel_deadline(parent));
}

static void a_deadline_ends_a_sleep(void **state)
{
    g_autoptr(Cancel) cancel = cancel_new(NULL, G_TIME_SPAN_MILLISECOND);
    g_autoptr(GError) error = NULL;

    assert_false(cancel_sleep(cancel, G_TIME_SPAN_DAY, &error));
    assert_true(error_is(error, ERR_TIMEOUT));
}

static void *sleep_for_a_day(void *cancel)
{
    GError *error = NULL;

    cancel_sleep(cancel, G_TIME_SPAN_DAY, &error);
    return error;
}

static void a_trigger_wakes_every_sleeper(void **state)
{
    g_autoptr(Cancel) parent = cancel_new(NULL, 0);
    g_autoptr(Cancel) child = cancel_new(parent, 0);
    GThread *sleepers[] = {g_thread_new("parent", sleep_for_a_day, parent),
                           g_thread_new("child", sleep_for_a_day, child)};

    assert_true(cancel_sleep(parent, 20 * G_TIME_SPAN_MILLISECOND, NULL));
    cancel_trigger(parent);
    for (size_t i = 0; i < G_N_ELEMENTS(sleepers); i++) {
        g_autoptr(GError) error = g_thread_join(sleepers[i]);
        assert_true(error_is(error, ERR_INTERRUPTED));
    }
}

static void tells_its_errors_from_others(void **state)
{
    g_autoptr(GError) interrupted = error_new(ERR_INTERRUPTED, "interrupted");
    g_autoptr(GError) timeout = error_new(ERR_TIMEOUT, "out of time");
    g_autoptr(GError) slow_bmc = error_new(ERR_BMC_TIMEOUT, "no answer");

    assert_true(cancel_caused(interrupted));
    assert_true(cancel_caused(timeout));
    assert_false(cancel_caused(slow_bmc));
    assert_false(cancel_caused(NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(null_never_stops),
        cmocka_unit_test(a_trigger_reaches_children_only),
        cmocka_unit_test(the_earlier_deadline_holds),
        cmocka_unit_test(a_deadline_ends_a_sleep),
        cmocka_unit_test(a_trigger_wakes_every_sleeper),
        cmocka_unit_test(tells_its_errors_from_others),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
