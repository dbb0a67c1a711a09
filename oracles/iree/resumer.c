// A native module for iree-run-module. Its one function, `run`, calls an export of an earlier module and resumes it
// after each vm.yield, which iree_vm_invoke fails to do. Load it as --module=PATH.so@?export=MODULE.FUNCTION.
//
// IREE's packages ship no headers, so the types restate the layout of those in iree/vm/module.h.

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

// The low bits of a status are its code.
typedef uintptr_t Status;
enum { ok = 0, not_found = 5, out_of_range = 11, deferred = 17, code_mask = 31 };
enum { import_linkage = 1 };

typedef struct Module Module;
typedef struct {
  const char* data;
  size_t size;
} Span;
typedef struct {
  void* self;
  void* control;
} Allocator;
typedef struct {
  Module* module;
  uint16_t linkage, ordinal;
} Function;
typedef struct {
  Function function;
  Span arguments, results;
} Call;
typedef struct {
  uint32_t version;
  size_t attributes, imports, exports, internals;
} Counts;

struct Module {
  void* self;
  int32_t references;
  void (*destroy)(void*);
  Span (*name)(void*);
  Counts (*signature)(void*);
  Status (*enumerate_dependencies)(void*);
  Status (*get_module_attr)(void*);
  Status (*lookup_function)(void*, int, Span, const Span*, Function*);
  Status (*get_function)(void*, int, size_t, Function*, Span*, Span*);
  Status (*get_function_attr)(void*);
  void* resolve_source_location;
  Status (*alloc_state)(void*, Allocator, void**);
  void (*free_state)(void*);
  void* fork_state;
  Status (*resolve_import)(void*, void*, size_t, const Function*);
  Status (*notify)(void*);
  Status (*begin_call)(void*, void*, Call);
  Status (*resume_call)(void*, void*, Span);
};

static Module resumer;
static char target_name[256];
static Function target;

static Status begin_call(void* self, void* stack, Call call) {
  Module* module = target.module;
  call.function = target;
  Status status = module->begin_call(module->self, stack, call);
  unsigned long long resumed = 0;
  for (; (status & code_mask) == deferred; ++resumed)
    status = module->resume_call(module->self, stack, call.results);
  printf("resumed %llu times\n", resumed);
  return status;
}

static Span span(const char* text) { return (Span){text, strlen(text)}; }

static Status get_function(void* self, int linkage, size_t ordinal, Function* function, Span* name, Span* convention) {
  if (function)
    *function = (Function){&resumer, linkage, 0};
  if (name)
    *name = span(linkage == import_linkage ? target_name : "run");
  // The calling convention: no arguments, and a reference as the result.
  if (convention)
    *convention = span("0v_r");
  return ok;
}

static Status lookup_function(void* self, int linkage, Span name, const Span* expected, Function* function) {
  if (name.size != 3 || memcmp(name.data, "run", 3) != 0)
    return not_found;
  return get_function(self, linkage, 0, function, NULL, NULL);
}

static Status resolve_import(void* self, void* state, size_t ordinal, const Function* function) {
  target = *function;
  return ok;
}

static Status alloc_state(void* self, Allocator allocator, void** state) {
  *state = &target;
  return ok;
}

static Span module_name(void* self) { return span("resumer"); }
static Counts signature(void* self) { return (Counts){.imports = 1, .exports = 1}; }
static Status no_attribute(void* self) { return out_of_range; }
static Status succeed(void* self) { return ok; }
static void do_nothing(void* self) {}

// A parameter is two spans, its key and its value.
Status iree_vm_dynamic_module_create(uint32_t version, void* instance, size_t count, const Span* parameters,
                                     Allocator allocator, Module** module) {
  if (count != 1 || parameters[1].size >= sizeof target_name)
    return out_of_range;
  memcpy(target_name, parameters[1].data, parameters[1].size);
  resumer = (Module){.references = 1,
                     .destroy = do_nothing,
                     .name = module_name,
                     .signature = signature,
                     .enumerate_dependencies = succeed,
                     .get_module_attr = no_attribute,
                     .lookup_function = lookup_function,
                     .get_function = get_function,
                     .get_function_attr = no_attribute,
                     .alloc_state = alloc_state,
                     .free_state = do_nothing,
                     .resolve_import = resolve_import,
                     .notify = succeed,
                     .begin_call = begin_call};
  *module = &resumer;
  return ok;
}
