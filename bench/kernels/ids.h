// OpenCL's work-item functions, without a device library.
#define LANE(d) __builtin_amdgcn_workitem_id_##d()
#define GROUP(d) __builtin_amdgcn_workgroup_id_##d()
#define GLOBAL(d) (GROUP(d) * __builtin_amdgcn_workgroup_size_##d() + LANE(d))
#define BARRIER()                                                                                                      \
  (__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"), __builtin_amdgcn_s_barrier(),                                \
   __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup"))
