#include "src/model/survey.h"

#include <string.h>

#include "src/base/collections.h"

static void problem_free(void *data)
{
    SurveyProblem *problem = data;

    g_free(problem->uri);
    g_error_free(problem->error);
    g_free(problem);
}

Survey *survey_new(void)
{
    Survey *survey = g_new0(Survey, 1);

    survey->assets = g_ptr_array_new_with_free_func((GDestroyNotify)asset_free);
    survey->components = g_ptr_array_new_with_free_func((GDestroyNotify)component_free);
    survey->sensors = g_ptr_array_new_with_free_func((GDestroyNotify)sensor_free);
    survey->problems = g_ptr_array_new_with_free_func(problem_free);
    return survey;
}

void survey_free(Survey *survey)
{
    if (!survey)
        return;
    g_ptr_array_unref(survey->problems);
    g_ptr_array_unref(survey->sensors);
    g_ptr_array_unref(survey->components);
    g_ptr_array_unref(survey->assets);
    g_free(survey);
}

void survey_add_problem(Survey *survey, const char *uri, const GError *error, bool may_exist)
{
    SurveyProblem *problem = g_new(SurveyProblem, 1);

    *problem = (SurveyProblem){g_strdup(uri), g_error_copy(error), may_exist};
    g_ptr_array_add(survey->problems, problem);
}

static bool uri_is_at_or_below(const char *uri, const char *top)
{
    size_t length = strcspn(top, "?#");

    while (length > 0 && top[length - 1] == '/')
        length--;
    return strncmp(uri, top, length) == 0 && strchr("/?#", uri[length]);
}

bool survey_covers(const Survey *survey, const char *uri)
{
    if (survey->incomplete)
        return false;
    FOR_EACH (const SurveyProblem, problem, survey->problems)
        if (problem->may_exist && uri_is_at_or_below(uri, problem->uri))
            return false;
    return true;
}
