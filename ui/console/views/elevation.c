#include "ui/console/views/elevation.h"

#include "src/base/collections.h"
#include "src/base/text.h"

/* A device may say anything of its slots, and an operator of units. */
#define MOST_SLOTS 256
#define MOST_BLANK_LINES 60

static void clear_shelf(void *shelf)
{
    g_clear_pointer(&((Shelf *)shelf)->slots, g_ptr_array_unref);
}

static void rack_free(void *data)
{
    Rack *rack = data;

    g_array_unref(rack->shelves);
    g_ptr_array_unref(rack->endpoints);
    g_free(rack);
}

static Rack *add_rack(GPtrArray *racks, const char *name)
{
    Rack *rack = g_new(Rack, 1);

    *rack = (Rack){name, g_array_new(false, false, sizeof(Shelf)), g_ptr_array_new()};
    g_array_set_clear_func(rack->shelves, clear_shelf);
    g_ptr_array_add(racks, rack);
    return rack;
}

static void add_shelf(Rack *rack, Shelf shelf)
{
    g_array_append_val(rack->shelves, shelf);
}

static int count_nodes(const GPtrArray *assets)
{
    int count = 0;

    FOR_EACH (const Asset, asset, assets)
        count += asset->kind == ASSET_NODE;
    return count;
}

/* A blade's own chassis is just its slot, and the enclosure around it is the carrier. */
static const Asset *seat_of(const Asset *node)
{
    const Asset *parent = node->parent;
    bool is_wrapper = parent && parent->parent && parent->children->len == 1 && !node->slot;

    return is_wrapper ? parent : node;
}

static void seat(GPtrArray *slots, const Asset *node)
{
    int slot = seat_of(node)->slot;
    bool is_free =
        slot >= 1 && slot <= MOST_SLOTS && (slot > (int)slots->len || !slots->pdata[slot - 1]);
    guint at = is_free ? (guint)slot - 1 : slots->len;

    if (at >= slots->len)
        g_ptr_array_set_size(slots, at + 1);
    slots->pdata[at] = (Asset *)node;
}

static int compare_carriers(const void *a, const void *b)
{
    const Asset *x = ((const Shelf *)a)->asset, *y = ((const Shelf *)b)->asset;

    if (!x || !y)
        return !y - !x;
    return x->slot != y->slot ? x->slot - y->slot : (int)x->index - (int)y->index;
}

static void add_carriers(Rack *rack, const Endpoint *endpoint, const Asset *face)
{
    g_autoptr(GArray) carriers = g_array_new(false, false, sizeof(Shelf));

    g_array_set_clear_func(carriers, clear_shelf);
    FOR_EACH (const Asset, node, endpoint->assets) {
        if (node->kind != ASSET_NODE)
            continue;
        Shelf wanted = {SHELF_SLOTS, 0, endpoint, seat_of(node)->parent};
        guint at = 0;
        while (at < carriers->len && g_array_index(carriers, Shelf, at).asset != wanted.asset)
            at++;
        if (at == carriers->len) {
            wanted.slots = g_ptr_array_new();
            g_array_append_val(carriers, wanted);
        }
        seat(g_array_index(carriers, Shelf, at).slots, node);
    }
    g_array_sort(carriers, compare_carriers);

    for (guint i = 0; i < carriers->len; i++) {
        const Shelf *carrier = &g_array_index(carriers, Shelf, i);
        for (guint from = 0; from < carrier->slots->len; from += SLOTS_PER_LINE) {
            Shelf line = {SHELF_SLOTS, 0, endpoint, carrier->asset == face ? NULL : carrier->asset,
                          g_ptr_array_new()};
            for (guint at = from; at < MIN(from + SLOTS_PER_LINE, carrier->slots->len); at++)
                g_ptr_array_add(line.slots, carrier->slots->pdata[at]);
            add_shelf(rack, line);
        }
    }
}

/* What stands for the endpoint: its one node, or else its outermost chassis. */
static const Asset *face_of(const Endpoint *endpoint, int nodes)
{
    FOR_EACH (const Asset, asset, endpoint->assets)
        if (nodes == 1 ? asset->kind == ASSET_NODE
                       : !asset->parent && asset->kind == ASSET_CHASSIS &&
                             (!nodes || asset_holds_nodes(asset)))
            return asset;
    return NULL;
}

static int top_unit(const Endpoint *endpoint)
{
    return endpoint->u ? endpoint->u + MAX(endpoint->height, 1) - 1 : 0;
}

static void add_device(Rack *rack, const Endpoint *endpoint, bool to_scale)
{
    int nodes = count_nodes(endpoint->assets), top = rack->name ? top_unit(endpoint) : 0;
    const Asset *face = face_of(endpoint, nodes);
    guint first = rack->shelves->len;

    g_ptr_array_add(rack->endpoints, (Endpoint *)endpoint);
    add_shelf(rack, (Shelf){SHELF_DEVICE, to_scale || !top ? top : endpoint->u, endpoint, face});
    if (nodes > 1)
        add_carriers(rack, endpoint, face);
    if (!to_scale || !top)
        return;
    for (int line = 1; line <= MIN(top - endpoint->u, MOST_BLANK_LINES); line++) {
        if (first + line == rack->shelves->len)
            add_shelf(rack, (Shelf){SHELF_BEZEL, 0, endpoint, face});
        g_array_index(rack->shelves, Shelf, first + line).u = top - line;
    }
}

static void add_gap(Rack *rack, int above, int below, bool to_scale)
{
    int units = above - below - 1;

    if (!to_scale || units > MOST_BLANK_LINES)
        units = MIN(units, 1);
    for (int i = 1; i <= units; i++)
        add_shelf(rack, (Shelf){SHELF_GAP, to_scale ? above - i : 0});
}

static int compare_places(const void *a, const void *b)
{
    const Endpoint *x = *(Endpoint *const *)a, *y = *(Endpoint *const *)b;

    if (!x->rack != !y->rack)
        return x->rack ? -1 : 1;
    int order = x->rack ? text_compare_natural(x->rack, y->rack) : 0;
    if (!order && x->rack)
        order = top_unit(y) - top_unit(x);
    return order ? order : (int)x->index - (int)y->index;
}

GPtrArray *elevation_plan(const Inventory *inventory, bool to_scale)
{
    GPtrArray *racks = g_ptr_array_new_with_free_func(rack_free);
    g_autoptr(GPtrArray) endpoints = g_ptr_array_new();
    Rack *rack = NULL;
    int highest = 0, above = 0;

    FOR_EACH (Endpoint, endpoint, inventory->endpoints) {
        g_ptr_array_add(endpoints, endpoint);
        highest = MAX(highest, endpoint->rack ? top_unit(endpoint) : 0);
    }
    g_ptr_array_sort(endpoints, compare_places);
    FOR_EACH (const Endpoint, endpoint, endpoints) {
        if (!rack || g_strcmp0(rack->name, endpoint->rack) != 0 ||
            (!rack->name && rack->shelves->len >= SHELF_LINES)) {
            rack = add_rack(racks, endpoint->rack);
            above = to_scale ? highest + 1 : 0;
        }
        if (rack->name && endpoint->u) {
            add_gap(rack, above, top_unit(endpoint), to_scale);
            above = endpoint->u;
        }
        add_device(rack, endpoint, to_scale);
    }
    return racks;
}

bool shelf_is_selectable(const Shelf *shelf)
{
    return shelf->kind == SHELF_DEVICE || shelf->kind == SHELF_SLOTS;
}
