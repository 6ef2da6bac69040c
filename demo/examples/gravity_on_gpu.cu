// The same program, compiled by nvcc.

#include "linked_gravity.cpp"
