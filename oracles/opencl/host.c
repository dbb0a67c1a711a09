// Builds repro.cl with an OpenCL driver, runs it once, and compares the buffers with what the source says they must
// hold.
//
//   cc -o host host.c -lOpenCL && ./host [DEVICE [BUILD-OPTIONS]]
//
// DEVICE is a number from the list that it prints, or a part of a name. The default is the first GPU, or else the first
// device. The exit status is 0 if the result is right, 1 if it is wrong, and 2 if the kernel could not be run.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct argument {
  size_t bytes;
  const cl_uint* value;
  // What the buffer must hold afterwards. It is null unless the argument is a buffer.
  const cl_uint* expected;
  // The bits of each word that the source leaves open. It is null if there are none.
  const cl_uint* open;
};

// LAUNCH

enum { max_platforms = 16, max_devices = 64, argument_count = sizeof arguments / sizeof arguments[0] };

static void need(cl_int status, const char* call) {
  if (status == CL_SUCCESS)
    return;
  fprintf(stderr, "%s failed with the OpenCL error %d\n", call, status);
  exit(2);
}

static cl_device_id choose_device(const char* wanted) {
  cl_platform_id platforms[max_platforms];
  cl_device_id devices[max_devices];
  cl_uint platform_count = 0, count = 0;
  clGetPlatformIDs(max_platforms, platforms, &platform_count);
  for (cl_uint n = 0; n < platform_count && n < max_platforms && count < max_devices; ++n) {
    cl_uint found = 0;
    if (clGetDeviceIDs(platforms[n], CL_DEVICE_TYPE_ALL, max_devices - count, devices + count, &found) == CL_SUCCESS)
      count += found;
  }
  const int by_number = wanted && wanted[strspn(wanted, "0123456789")] == '\0';
  int chosen = -1;
  for (int n = 0; n < (int)count && n < max_devices; ++n) {
    char name[1024] = "";
    cl_device_type type = 0;
    clGetDeviceInfo(devices[n], CL_DEVICE_NAME, sizeof name, name, NULL);
    clGetDeviceInfo(devices[n], CL_DEVICE_TYPE, sizeof type, &type, NULL);
    const int is_gpu = (type & CL_DEVICE_TYPE_GPU) != 0;
    printf("device %d: %s%s\n", n, name, is_gpu ? "" : " (not a GPU)");
    if (chosen < 0 && (by_number ? atoi(wanted) == n : wanted ? strstr(name, wanted) != NULL : is_gpu))
      chosen = n;
  }
  if (count == 0 || (wanted && chosen < 0)) {
    fprintf(stderr, count == 0 ? "there is no OpenCL device\n" : "there is no such device\n");
    exit(2);
  }
  chosen = chosen < 0 ? 0 : chosen;
  printf("running on device %d\n", chosen);
  return devices[chosen];
}

static char* read_source(void) {
  FILE* file = fopen("repro.cl", "rb");
  const long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
  char* text = size < 0 ? NULL : calloc(size + 1, 1);
  if (!text || fseek(file, 0, SEEK_SET) != 0 || fread(text, 1, size, file) != (size_t)size) {
    perror("repro.cl");
    exit(2);
  }
  fclose(file);
  return text;
}

static cl_program build(cl_context context, cl_device_id device, const char* given_options) {
  const char* source = read_source();
  cl_int status;
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
  need(status, "clCreateProgramWithSource");
  status = clBuildProgram(program, 1, &device, given_options ? given_options : options, NULL, NULL);
  // AMD's driver takes Clang's levels, which are no part of OpenCL.
  if (status != CL_SUCCESS && !given_options) {
    printf("the build with '%s' failed, so trying '%s'\n", options, portable_options);
    status = clBuildProgram(program, 1, &device, portable_options, NULL, NULL);
  }
  if (status != CL_SUCCESS) {
    static char log[1 << 16];
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
    fprintf(stderr, "%s\n", log);
  }
  need(status, "clBuildProgram");
  return program;
}

static int is_right(cl_command_queue queue, cl_mem buffer, int position) {
  const struct argument* argument = &arguments[position];
  cl_uint* actual = malloc(argument->bytes);
  need(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, argument->bytes, actual, 0, NULL, NULL), "clEnqueueReadBuffer");
  for (size_t n = 0; n < argument->bytes / 4; ++n)
    if ((actual[n] ^ argument->expected[n]) & ~(argument->open ? argument->open[n] : 0)) {
      printf("WRONG: word %zu of argument %d: expected 0x%x, got 0x%x\n", n, position, argument->expected[n],
             actual[n]);
      return 0;
    }
  free(actual);
  return 1;
}

int main(int count, char** words) {
  // Wrong code may hang, and what was printed before that should show.
  setvbuf(stdout, NULL, _IONBF, 0);
  cl_device_id device = choose_device(count > 1 ? words[1] : NULL);
  cl_int status;
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  need(status, "clCreateContext");
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
  need(status, "clCreateCommandQueue");
  cl_kernel kernel = clCreateKernel(build(context, device, count > 2 ? words[2] : NULL), kernel_name, &status);
  need(status, "clCreateKernel");

  cl_mem buffers[argument_count];
  for (int n = 0; n < argument_count; ++n)
    if (arguments[n].expected) {
      buffers[n] =
          clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, arguments[n].bytes, (void*)arguments[n].value, &status);
      need(status, "clCreateBuffer");
      need(clSetKernelArg(kernel, n, sizeof(cl_mem), &buffers[n]), "clSetKernelArg");
    } else {
      need(clSetKernelArg(kernel, n, arguments[n].bytes, arguments[n].value), "clSetKernelArg");
    }
  need(clEnqueueNDRangeKernel(queue, kernel, 3, NULL, global_size, local_size, 0, NULL, NULL),
       "clEnqueueNDRangeKernel");
  need(clFinish(queue), "clFinish");
  for (int n = 0; n < argument_count; ++n)
    if (arguments[n].expected && !is_right(queue, buffers[n], n))
      return 1;
  printf("right\n");
  return 0;
}
