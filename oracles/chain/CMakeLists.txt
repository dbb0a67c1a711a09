ravel_library(chain DEPS ravel_reproducing ravel_triage)
