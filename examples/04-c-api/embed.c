// Usage: embed > OBJECT

#include <gcn-c/GCN.h>

#include <stdio.h>
#include <string.h>

static const char kernel[] =
    "define amdgpu_kernel void @saxpy(ptr %x, ptr %y, float %a) {\n"
    "  %group = call i32 @llvm.amdgcn.workgroup.id.x()\n"
    "  %thread = call i32 @llvm.amdgcn.workitem.id.x()\n"
    "  %first = mul i32 %group, 64\n"
    "  %i = add i32 %first, %thread\n"
    "  %at.x = getelementptr float, ptr %x, i32 %i\n"
    "  %at.y = getelementptr float, ptr %y, i32 %i\n"
    "  %xi = load float, ptr %at.x\n"
    "  %yi = load float, ptr %at.y\n"
    "  %sum = call float @llvm.fma.f32(float %a, float %xi, float %yi)\n"
    "  store float %sum, ptr %at.y\n"
    "  ret void\n"
    "}\n";

/// Prints the messages, and gives null after a failure.
static GcnResult *check(GcnResult *result) {
  fputs(gcnResultGetMessages(result), stderr);
  if (gcnResultGetStatus(result) == GcnStatusSuccess)
    return result;
  gcnResultDestroy(result);
  return NULL;
}

static GcnResult *compileFor(const char *chip) {
  GcnOption options[] = {{"mcpu", chip}, {"O", "2"}};
  return check(gcnCompile("saxpy.ll", kernel, strlen(kernel), options, 2));
}

static int simulate(const char *object, size_t size) {
  float x[64] = {3}, y[64] = {1}, a = 2;
  GcnArgument arguments[] = {{GcnArgumentBuffer, x, sizeof x},
                             {GcnArgumentBuffer, y, sizeof y},
                             {GcnArgumentValue, &a, sizeof a}};
  GcnLaunch launch = {.kernel = "saxpy",
                      .grid = {1, 1, 1},
                      .block = {64, 1, 1},
                      .arguments = arguments,
                      .numArguments = 3};
  gcnResultDestroy(check(gcnSimulate(object, size, &launch, NULL)));
  fprintf(stderr, "2 * 3 + 1 = %g\n", y[0]);
  return y[0] == 7;
}

int main(void) {
  // A failure leaves the process as it was.
  GcnResult *result = compileFor("gfx9000");
  if (!result)
    result = compileFor("gfx942");
  if (!result)
    return 1;

  size_t size;
  const char *object = gcnResultGetOutput(result, &size);
  fputs(gcnResultGetReport(result, GcnReportTable), stderr);
  int isGood = simulate(object, size) && fwrite(object, size, 1, stdout);
  gcnResultDestroy(result);
  return !isGood;
}
