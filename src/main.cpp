#include "cli/cli.hpp"

int main(int argc, char** argv) { return hookfilter::run_cli({argv, argv + argc}); }
