ravel_library(campaign DEPS ravel_findings)
