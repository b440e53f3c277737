#include "core/engines/torch-cuda/cards.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#define MOST_MULTIPROCESSORS 4096
#define LEAST_THREADS 256
#define MOST_THREADS 65536

/* A spelling is in lower case, with only its letters and digits, and lacks the leading brands. One
 * that stands in two rows is ambiguous. Laptop parts, "Ti" models and MIG slices are other cards.
 */
static const struct {
    const char *name;
    sb_device geometry;
    const char *spellings;
} cards[] = {
    {"T4", {40, 1024}, " t4 "},
    {"RTX 3060", {28, 1536}, " 3060 "},
    {"L4", {58, 1536}, " l4 "},
    {"A10G", {80, 1536}, " a10g "},
    {"RTX 4080 Super", {80, 1536}, " 4080super "},
    {"RTX 3090", {82, 1536}, " 3090 "},
    {"V100",
     {80, 2048},
     " v100 v100sxm2 v100pcie v100sxm216gb v100sxm232gb v100sxm332gb v100pcie16gb v100pcie32gb "
     "v100spcie32gb "},
    {"RTX 4090", {128, 1536}, " 4090 "},
    {"L40", {142, 1536}, " l40 "},
    {"L40S", {142, 1536}, " l40s "},
    {"A100",
     {108, 2048},
     " a100 a10040gb a10080gb a100sxm a100sxm4 a100pcie a100sxm440gb a100sxm480gb a100pcie40gb "
     "a10080gbpcie "},
    {"H100 PCIe", {114, 2048}, " h100pcie h100 h10080gb "},
    {"RTX 5090", {170, 1536}, " 5090 "},
    {"H100 SXM", {132, 2048}, " h100sxm h100sxm5 h10080gbhbm3 h100 h10080gb "},
    {"H200", {132, 2048}, " h200 h200sxm "},
    {"B200", {148, 2048}, " b200 "},
};

/* The name as a spelling of the table, with a space at each end. A long name is cut, and so fits
 * no card. */
static sb_phrase spelling_of(const char *name) {
    char plain[64];
    size_t length = 0;
    for (; *name && length < sizeof plain - 1; name++) {
        if (!strchr(" \t\r\n-_", *name)) {
            plain[length++] = (char)(*name >= 'A' && *name <= 'Z' ? *name - 'A' + 'a' : *name);
        }
    }
    plain[length] = '\0';
    static const char *const brands[] = {"nvidia", "tesla", "geforce", "rtx"};
    const char *model = plain;
    for (size_t i = 0; i < SB_COUNT_OF(brands); i++) {
        model += sb_starts_with(model, brands[i]) ? strlen(brands[i]) : 0;
    }
    sb_phrase spelling;
    snprintf(spelling.text, sizeof spelling.text, " %s ", model);
    return spelling;
}

static bool find_card(const char *name, sb_device *device, sb_error *error) {
    sb_phrase spelling = spelling_of(name), fitting = {""}, all = {""};
    size_t fits = 0;
    for (size_t i = 0; i < SB_COUNT_OF(cards); i++) {
        sb_phrase_list(&all, cards[i].name);
        if (strstr(cards[i].spellings, spelling.text)) {
            sb_phrase_list(&fitting, cards[i].name);
            *device = cards[i].geometry;
            fits++;
        }
    }
    if (fits > 1) {
        return sb_fail(error, "device",
                       "\"%.64s\" fits several cards, which give different numbers. Choose one: %s",
                       name, fitting.text);
    }
    if (strcmp(spelling.text, " cpu ") == 0 || strcmp(spelling.text, " cpu:0 ") == 0) {
        return sb_fail(error, "device", "PyTorch's numbers on the CPU are those of engine torch");
    }
    /* There is no "did you mean": the card with the nearest name gives other numbers. */
    return fits || sb_fail(error, "device",
                           "unknown card \"%.64s\". Known: %s. For another, give "
                           "{\"multiprocessors\":M,\"threads\":T}, from multi_processor_count and "
                           "max_threads_per_multi_processor of torch.cuda.get_device_properties(0)",
                           name, all.text);
}

bool sb_cuda_find_device(const sb_device_spec *given, sb_device *device, sb_error *error) {
    /* PyTorch's word for any card says no more than leaving the field out. */
    if (given->name &&
        (strcasecmp(given->name, "cuda") == 0 || strncasecmp(given->name, "cuda:", 5) == 0)) {
        *device = (sb_device){0};
        return true;
    }
    if (given->name) {
        return find_card(given->name, device, error);
    }
    *device = given->geometry;
    if (device->multiprocessors < 1 || device->multiprocessors > MOST_MULTIPROCESSORS) {
        return sb_fail(error, "device.multiprocessors", "multiprocessors must be 1 to %d; got %u",
                       MOST_MULTIPROCESSORS, device->multiprocessors);
    }
    if (device->threads < LEAST_THREADS || device->threads > MOST_THREADS) {
        return sb_fail(
            error, "device.threads",
            "threads, which counts those of one multiprocessor, must be %d to %d; got %u",
            LEAST_THREADS, MOST_THREADS, device->threads);
    }
    return true;
}
