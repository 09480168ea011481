#include <gcn-c/GCN.h>

#include <stdio.h>

int main(void) { printf("linked with mlir-gcn %s\n", gcnGetVersion()); }
