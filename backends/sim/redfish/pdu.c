/* A metered three-phase rack PDU, which reads the sum of the machines in its rack. */
#include "backends/sim/redfish/sensors.h"
#include "backends/sim/redfish/services.h"
#include "backends/sim/redfish/standard.h"
#include "src/base/collections.h"

#define PDU_PATH ROOT "/PowerEquipment/RackPDUs/1"
#define PHASES 3
#define RATED_AMPS 32

static GArray *read_meters(const Bmc *pdu)
{
    double volts = mains_volts(pdu->machine, bmc_model_time(pdu)), watts = 0, joules = 0;
    double phase_w[PHASES] = {0};
    GArray *readings = readings_new();

    for (guint i = 0; i < pdu->feeds->len; i++) {
        Bmc *fed = pdu->feeds->pdata[i];

        bmc_catch_up(fed);
        watts += fed->machine->watts;
        joules += fed->machine->joules;
        phase_w[i % PHASES] += fed->machine->watts;
    }
    readings_add(readings, READING_POWER, "ACInput", watts, READING_TOTAL_POWER);
    readings_add(readings, READING_ENERGY, "ACInput", joules / 3.6e6, READING_ENERGY_USED);
    for (int phase = 0; phase < PHASES; phase++) {
        readings_add(readings, READING_VOLTAGE, "ACInput", volts, "L%d Voltage", phase + 1);

        Reading *current = readings_add(readings, READING_CURRENT, "ACInput",
                                        phase_w[phase] / volts, "L%d Current", phase + 1);
        current->warn_high = 0.9 * RATED_AMPS;
        current->crit_high = RATED_AMPS;
    }
    return readings;
}

static json_t *get_root(Exchange *exchange)
{
    json_t *root = standard_root(exchange);

    put_child(root, "PowerEquipment");
    return root;
}

static json_t *get_chassis(Exchange *exchange)
{
    g_autoptr(GArray) readings = read_meters(exchange->bmc);
    json_t *chassis = standard_chassis(exchange, readings_health(readings));

    put_text(chassis, "PowerState", "On");
    put_child(chassis, "Sensors");
    put(json_object_get(chassis, "Links"), "PowerDistribution", link_new(PDU_PATH));
    return chassis;
}

static json_t *get_sensors(Exchange *exchange)
{
    g_autoptr(GArray) readings = read_meters(exchange->bmc);

    return modern_sensors(exchange, readings);
}

static json_t *get_sensor(Exchange *exchange)
{
    g_autoptr(GArray) readings = read_meters(exchange->bmc);

    return modern_sensor(exchange, readings, exchange->arguments[0]);
}

static json_t *get_equipment(Exchange *exchange)
{
    json_t *equipment = resource_new(exchange, "PowerEquipment.v1_2_0", "Power Equipment");

    put_child(equipment, "RackPDUs");
    return equipment;
}

static json_t *get_pdus(Exchange *exchange)
{
    return collection_numbered(exchange, "PowerDistribution", 1);
}

static json_t *get_pdu(Exchange *exchange)
{
    const Machine *machine = exchange->bmc->machine;
    g_autoptr(GArray) readings = read_meters(exchange->bmc);
    json_t *pdu = resource_new(exchange, "PowerDistribution.v1_2_2", "Rack PDU");

    put_text(pdu, "EquipmentType", "RackPDU");
    put_product(pdu, machine->spec->maker, machine->spec->model,
                serial_from_seed("SIMC", machine->seed));
    put_status(pdu, "Enabled", readings_health(readings));
    put_child(pdu, "Metrics");

    json_t *links = put(pdu, "Links", json_object());
    put_only_link(links, "Chassis", CHASSIS_PATH);
    put_only_link(links, "ManagedBy", MANAGER_PATH);
    return pdu;
}

static json_t *get_metrics(Exchange *exchange)
{
    g_autoptr(GArray) readings = read_meters(exchange->bmc);
    json_t *metrics = resource_new(exchange, "PowerDistributionMetrics.v1_3_0", "PDU Metrics");

    put(metrics, "PowerWatts", modern_excerpt(readings, READING_TOTAL_POWER));
    put(metrics, "EnergykWh", modern_excerpt(readings, READING_ENERGY_USED));
    return metrics;
}

static bool serve(Exchange *exchange)
{
    static const Route routes[] = {
        {"", get_root},
        {"/Chassis/1", get_chassis},
        {"/Chassis/1/Sensors", get_sensors},
        {"/Chassis/1/Sensors/*", get_sensor},
        {"/PowerEquipment", get_equipment},
        {"/PowerEquipment/RackPDUs", get_pdus},
        {"/PowerEquipment/RackPDUs/1", get_pdu},
        {"/PowerEquipment/RackPDUs/1/Metrics", get_metrics},
        {0},
    };

    return exchange_route(exchange, routes) || standard_serve(exchange);
}

Bmc *pdu_new(const char *name, const SimOptions *options)
{
    static const Service service = {"pdu", serve};
    Bmc *bmc = standard_bmc_new(name, &service, &catalog_pdu, options);

    bmc->tag = "pdu";
    bmc->feeds = g_ptr_array_new();
    return bmc;
}
