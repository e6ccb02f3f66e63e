#include "src/model/sample.h"
#include "src/model/survey.h"
#include "tests/unit/unit.h"

#define NOW_US 1000

/* In the order of their names, and so of the inventory. */
enum {
    BOX,
    CARRIER,
    NODE_1,
    NODE_2,
    SHELF,
    ASSET_COUNT
};

/* A box holds a carrier that holds two nodes; a power shelf stands beside it. */
typedef struct {
    Inventory *inventory;
    GPtrArray *sensors;
    GArray *readings;
    AssetSummary summaries[ASSET_COUNT];
} Bench;

static Asset *add_asset(Inventory *inventory, AssetKind kind, const char *name, Asset *parent)
{
    Asset *asset = asset_new(kind);

    asset->name = g_strdup(name);
    asset->endpoint = inventory->endpoints->pdata[0];
    asset->parent = parent;
    g_ptr_array_add(inventory->assets, asset);
    return asset;
}

static int bench_set_up(void **state)
{
    Inventory *inventory = inventory_new();
    Endpoint *endpoint = g_new0(Endpoint, 1);

    endpoint->name = g_strdup("bmc");
    tags_add(&endpoint->tags, "row1");
    g_ptr_array_add(inventory->endpoints, endpoint);
    add_asset(inventory, ASSET_CHASSIS, "shelf", NULL);
    Asset *box = add_asset(inventory, ASSET_CHASSIS, "box", NULL);
    Asset *carrier = add_asset(inventory, ASSET_CHASSIS, "carrier", box);
    tags_add(&carrier->tags, "arm");
    tags_add(&add_asset(inventory, ASSET_NODE, "n10", carrier)->tags, "row1");
    add_asset(inventory, ASSET_NODE, "n9", carrier);
    inventory_finish(inventory);

    Bench *bench = g_new0(Bench, 1);
    bench->inventory = inventory;
    bench->sensors = g_ptr_array_new_with_free_func((GDestroyNotify)sensor_free);
    bench->readings = g_array_new(false, false, sizeof(Reading));
    *state = bench;
    return 0;
}

static int bench_tear_down(void **state)
{
    Bench *bench = *state;

    g_array_unref(bench->readings);
    g_ptr_array_unref(bench->sensors);
    inventory_unref(bench->inventory);
    g_free(bench);
    return 0;
}

/* The reading may be changed until the next one is added. */
static Reading *add_reading(Bench *bench, int owner, SensorKind kind, SensorRole role, double value)
{
    Sensor *sensor = sensor_new(bench->inventory->assets->pdata[owner], kind);
    Reading reading = {.value = value, .time_us = NOW_US};

    sensor->role = role;
    g_ptr_array_add(bench->sensors, sensor);
    g_array_append_val(bench->readings, reading);
    return &g_array_index(bench->readings, Reading, bench->readings->len - 1);
}

static Reading *add_draw(Bench *bench, int owner, double watts)
{
    return add_reading(bench, owner, SENSOR_POWER, ROLE_DRAW, watts);
}

static Sample *take_sample(const Bench *bench)
{
    Inventory *inventory = bench->inventory;
    Sample *sample =
        sample_new(inventory, inventory->endpoints->pdata[0], inventory->assets, bench->sensors);

    for (guint i = 0; i < bench->readings->len; i++)
        sample->readings[i] = g_array_index(bench->readings, Reading, i);
    sample->time_us = NOW_US;
    return sample;
}

/* Fills in bench->summaries and returns the draw of the whole. */
static double summarize(Bench *bench)
{
    g_autoptr(Sample) sample = take_sample(bench);

    sample_summarize(sample, bench->summaries);
    return sample_draw_watts(sample, bench->summaries);
}

static void inventory_sorts_finds_and_hands_tags_down(void **state)
{
    const Inventory *inventory = ((Bench *)*state)->inventory;
    const Asset *node = inventory->assets->pdata[NODE_2];

    assert_ptr_equal(inventory_asset(inventory, "n10"), node);
    assert_int_equal(node->index, NODE_2);
    assert_null(inventory_asset(inventory, "n010"));
    assert_ptr_equal(inventory_endpoint(inventory, "bmc"), node->endpoint);
    assert_int_equal(node->tags->len, 2);
    assert_string_equal(node->tags->pdata[0], "arm");
    assert_string_equal(node->tags->pdata[1], "row1");
    assert_false(tags_contain(inventory_asset(inventory, "box")->tags, "arm"));
}

static void unknown_is_not_zero(void **state)
{
    Bench *bench = *state;

    add_draw(bench, NODE_1, NAN);
    add_reading(bench, NODE_1, SENSOR_TEMPERATURE, ROLE_NONE, NAN);
    assert_true(isnan(summarize(bench)));
    assert_true(isnan(bench->summaries[NODE_1].watts));
    assert_true(isnan(bench->summaries[NODE_1].hottest_c));
    assert_int_equal(bench->summaries[NODE_1].health, HEALTH_UNKNOWN);
}

static void hottest_is_a_real_temperature(void **state)
{
    Bench *bench = *state;

    add_reading(bench, NODE_1, SENSOR_TEMPERATURE, ROLE_NONE, 41);
    add_reading(bench, NODE_1, SENSOR_TEMPERATURE, ROLE_INLET, 22);
    add_reading(bench, NODE_1, SENSOR_TEMPERATURE, ROLE_NONE, NAN);
    add_reading(bench, NODE_1, SENSOR_TEMPERATURE, ROLE_HEADROOM, 59);
    add_reading(bench, NODE_1, SENSOR_TEMPERATURE, ROLE_NONE, 255)->absent = true;
    add_reading(bench, NODE_1, SENSOR_FAN, ROLE_NONE, 9000);
    add_reading(bench, NODE_2, SENSOR_TEMPERATURE, ROLE_NONE, 80);
    summarize(bench);
    assert_near(bench->summaries[NODE_1].hottest_c, 41);
}

static void sensors_worsen_health_but_never_vouch_for_it(void **state)
{
    Bench *bench = *state;

    add_reading(bench, BOX, SENSOR_FAN, ROLE_NONE, 9000)->health = HEALTH_OK;
    add_reading(bench, NODE_1, SENSOR_FAN, ROLE_NONE, 900)->health = HEALTH_WARNING;
    add_reading(bench, NODE_2, SENSOR_FAN, ROLE_NONE, 900)->health = HEALTH_WARNING;
    g_autoptr(Sample) sample = take_sample(bench);
    sample->states[NODE_1].health = HEALTH_OK;
    sample->states[NODE_2].health = HEALTH_CRITICAL;
    sample_summarize(sample, bench->summaries);
    assert_int_equal(bench->summaries[BOX].health, HEALTH_UNKNOWN);
    assert_int_equal(bench->summaries[NODE_1].health, HEALTH_WARNING);
    assert_int_equal(bench->summaries[NODE_2].health, HEALTH_CRITICAL);
}

static void only_what_was_read_has_a_time(void **state)
{
    Bench *bench = *state;
    g_autoptr(Sample) sample = take_sample(bench);

    sample->states[NODE_1].power = POWER_ON;
    sample->state_errors[NODE_2] = error_new(ERR_BMC_ERROR, "HTTP 500");
    sample_summarize(sample, bench->summaries);
    assert_int_equal(bench->summaries[BOX].time_us, NOW_US);
    assert_int_equal(bench->summaries[NODE_2].time_us, 0);

    sample->error = error_new(ERR_BMC_TIMEOUT, "no answer");
    sample_summarize(sample, bench->summaries);
    assert_int_equal(bench->summaries[BOX].time_us, 0);
    assert_int_equal(bench->summaries[NODE_1].time_us, NOW_US);
    assert_int_equal(bench->summaries[NODE_1].power, POWER_ON);
}

static void draw_is_a_whole_sum_or_unknown(void **state)
{
    Bench *bench = *state;

    add_draw(bench, NODE_1, 100);
    add_draw(bench, NODE_1, 120);
    add_reading(bench, NODE_1, SENSOR_POWER, ROLE_NONE, 65);
    *add_draw(bench, NODE_1, NAN) = (Reading){.value = NAN, .absent = true};
    add_draw(bench, NODE_2, 100);
    *add_draw(bench, NODE_2, NAN) = READING_NONE;
    summarize(bench);
    assert_near(bench->summaries[NODE_1].watts, 220);
    assert_true(isnan(bench->summaries[NODE_2].watts));
}

static void each_watt_counts_once(void **state)
{
    Bench *bench = *state;

    add_draw(bench, SHELF, 5000);
    assert_true(isnan(summarize(bench)));
    add_draw(bench, NODE_1, 10);
    add_draw(bench, NODE_2, 20);
    assert_near(summarize(bench), 30);
    add_draw(bench, BOX, 90);
    assert_near(summarize(bench), 90);
    add_draw(bench, CARRIER, 35);
    assert_near(summarize(bench), 90);
}

static void thresholds_judge_both_sides(void **state)
{
    const Thresholds volts = {10, 11, 13, 14}, only_critical = {NAN, NAN, NAN, 90};

    assert_int_equal(thresholds_judge(&volts, 9.9), HEALTH_CRITICAL);
    assert_int_equal(thresholds_judge(&volts, 10.5), HEALTH_WARNING);
    assert_int_equal(thresholds_judge(&volts, 13), HEALTH_OK);
    assert_int_equal(thresholds_judge(&volts, 14), HEALTH_WARNING);
    assert_int_equal(thresholds_judge(&volts, 14.1), HEALTH_CRITICAL);
    assert_int_equal(thresholds_judge(&volts, NAN), HEALTH_UNKNOWN);
    assert_int_equal(thresholds_judge(&only_critical, 89), HEALTH_OK);
    assert_int_equal(thresholds_judge(&THRESHOLDS_NONE, 12), HEALTH_UNKNOWN);
}

static void margin_is_a_share_of_the_nearest_threshold(void **state)
{
    const Thresholds degrees = {NAN, NAN, 80, 90}, rpm = {0, NAN, NAN, NAN};
    const Thresholds negative_volts = {NAN, -13, -10, NAN};

    assert_near(thresholds_margin(&degrees, 60), 0.25);
    assert_near(thresholds_margin(&degrees, 100), -0.25);
    assert_near(thresholds_margin(&negative_volts, -11), 0.1);
    assert_true(isfinite(thresholds_margin(&rpm, 4000)));
    assert_true(isnan(thresholds_margin(&degrees, NAN)));
    assert_true(isnan(thresholds_margin(&THRESHOLDS_NONE, 60)));
}

static void urls_have_one_stored_form(void **state)
{
    static const char *const cases[][2] = {
        {"bmc1", "https://bmc1"},
        {"bmc1:8443", "https://bmc1:8443"},
        {"HTTPS://bmc1/redfish/v1/", "https://bmc1"},
        {"::1", "https://[::1]"},
        {"[::1]:8443", "https://[::1]:8443"},
        {"http://127.0.0.1:8000/", "http://127.0.0.1:8000"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_owned_string(endpoint_url_normalize(cases[i][0], true, NULL), cases[i][1]);
}

static void bad_urls_are_refused_without_showing_a_password(void **state)
{
    static const struct {
        const char *typed;
        ErrorCode code;
    } cases[] = {
        {"", ERR_BAD_VALUE},
        {"https://", ERR_BAD_VALUE},
        {"two words", ERR_BAD_VALUE},
        {"bmc1:0", ERR_BAD_VALUE},
        {"bmc1:65536", ERR_BAD_VALUE},
        {"bmc1/login", ERR_BAD_VALUE},
        {"bmc1/?page=1", ERR_BAD_VALUE},
        {"https://ops:hunter2@bmc1", ERR_BAD_VALUE},
        {"HTTP://bmc1", ERR_PLAINTEXT},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(endpoint_url_normalize(cases[i].typed, false, &error));
        assert_true(error_is(error, cases[i].code));
        assert_null(strstr(error->message, "hunter2"));
    }
}

static void a_survey_does_not_cover_what_gave_no_answer(void **state)
{
    g_autoptr(Survey) survey = survey_new();
    g_autoptr(GError) error = error_new(ERR_BMC_ERROR, "HTTP 500");

    survey_add_problem(survey, "/Systems/1/?$expand=.", error, true);
    survey_add_problem(survey, "/Systems/2", error, false);
    assert_false(survey_covers(survey, "/Systems/1"));
    assert_false(survey_covers(survey, "/Systems/1/Memory/A0"));
    assert_false(survey_covers(survey, "/Systems/1#/Oem"));
    assert_true(survey_covers(survey, "/Systems"));
    assert_true(survey_covers(survey, "/Systems/10"));
    assert_true(survey_covers(survey, "/Systems/2"));

    survey->incomplete = true;
    assert_false(survey_covers(survey, "/Systems/10"));
}

#define on_bench(test) cmocka_unit_test_setup_teardown(test, bench_set_up, bench_tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        on_bench(inventory_sorts_finds_and_hands_tags_down),
        on_bench(unknown_is_not_zero),
        on_bench(hottest_is_a_real_temperature),
        on_bench(sensors_worsen_health_but_never_vouch_for_it),
        on_bench(only_what_was_read_has_a_time),
        on_bench(draw_is_a_whole_sum_or_unknown),
        on_bench(each_watt_counts_once),
        cmocka_unit_test(thresholds_judge_both_sides),
        cmocka_unit_test(margin_is_a_share_of_the_nearest_threshold),
        cmocka_unit_test(urls_have_one_stored_form),
        cmocka_unit_test(bad_urls_are_refused_without_showing_a_password),
        cmocka_unit_test(a_survey_does_not_cover_what_gave_no_answer),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
