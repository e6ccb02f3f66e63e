/* The menus of what can be done to the marked nodes, or to what the cursor is on. Each choice is a
 * command of the command table, which gets the targets as its last word. */
#include "src/base/collections.h"
#include "src/base/nodeset.h"
#include "src/base/text.h"
#include "ui/console/app.h"

#define LONGEST_SHOWN_NODESET 200

typedef struct {
    const char *title;
    const char *prefix; /* before a label, it makes the name of a command */
    Choice choices[MOST_CHOICES + 1];
} Menu;

static const Menu power_menu = {
    "power",
    "power ",
    {
        {'o', "on", "switch on, a few at a time"},
        {'s', "shutdown", "ask the system to shut down"},
        {'r', "reboot", "ask the system to restart"},
        {'f', "off", "cut the power at once"},
        {'c', "cycle", "cut the power and restore it"},
        {'i', "nmi", "send a diagnostic interrupt"},
    },
};

static const Menu action_menu = {
    "actions",
    "",
    {
        {'i', "identify on", "light it up in the rack"},
        {'o', "identify off", "put the light out"},
        {'s', "identify status", "ask whether it is lit"},
        {'d', "discover", "read its components again"},
    },
};

/* The targets are fixed when the menu opens, as rows may move beneath it. */
typedef struct {
    char *targets;
    Choice choices[MOST_CHOICES + 1];
    const Command *commands[MOST_CHOICES];
} Offer;

static void offer_free(void *offer)
{
    g_free(((Offer *)offer)->targets);
    g_free(offer);
}

static char *marked_nodeset(const Fleet *fleet)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();

    FOR_EACH (const Asset, asset, fleet->inventory->assets)
        if (fleet->assets[asset->index].marked)
            g_ptr_array_add(names, asset->name);
    return nodeset_fold(names);
}

static void on_choice(App *app, int choice, void *data)
{
    const Offer *offer = data;

    if (choice < 0)
        return;
    g_auto(GStrv) name = g_strsplit(offer->commands[choice]->name, " ", -1);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)name);
    g_strv_builder_add(builder, offer->targets);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    app_run(app, (const char **)words);
}

static Offer *offer_new(const App *app, const Menu *menu, const char *name)
{
    Offer *offer = g_new0(Offer, 1);
    int count = 0;

    offer->targets = app->fleet->marked ? marked_nodeset(app->fleet) : g_strdup(name);
    for (const Choice *choice = menu->choices; choice->key; choice++) {
        g_autofree char *command_name = g_strconcat(menu->prefix, choice->label, NULL);
        const Command *command = command_find(command_name);
        if (app->readonly && command->flags & COMMAND_CHANGES)
            continue;
        offer->commands[count] = command;
        offer->choices[count++] = *choice;
    }
    return offer;
}

void app_open_menu(App *app, Request request, const char *name)
{
    const Menu *menu = request == REQUEST_POWER ? &power_menu : &action_menu;
    guint marked = app->fleet->marked;

    if (!marked && !name)
        return;
    Offer *offer = offer_new(app, menu, name);
    g_autofree char *title = marked ? g_strdup_printf("%s for %u marked node%s", menu->title,
                                                      marked, text_plural(marked))
                                    : g_strdup(menu->title);
    g_autofree char *shown =
        g_strdup_printf("%.*s%s", LONGEST_SHOWN_NODESET, offer->targets,
                        strlen(offer->targets) > LONGEST_SHOWN_NODESET ? "…" : "");
    app_ask(app, dialog_menu(title, (const char *[]){shown, NULL}, offer->choices), on_choice,
            offer, offer_free);
}
