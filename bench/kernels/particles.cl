#include "ids.h"

typedef struct {
  float position, speed;
  int kind;
  short age;
} Particle;

kernel void particles(global Particle* all, float time) {
  global Particle* p = &all[GLOBAL(x)];
  switch (p->kind) {
  case 1000:
    p->speed = -p->speed;
    break;
  case 0x51ab:
    p->age = p->age > 300 ? 0 : p->age + 1;
    break;
  default:
    p->position += p->speed * time;
  }
}
