#include "run/release/lease.hpp"

#include <doctest/doctest.h>

namespace hookfilter {
namespace {

using namespace std::chrono_literals;

/// One record in memory, and the time. `meanwhile` is what another run does during each sleep.
struct World final : Store, Clock {
  std::optional<Record> stored;
  Duration time{};
  int writes = 0;
  bool is_down = false;
  std::function<void()> meanwhile = [] {};
  Lease lease{*this, {"shop", "app"}, *this, false};

  std::optional<Record> read(const Owner& /*owner*/, TimeLimit /*time_limit*/) override {
    if (is_down) {
      throw ClusterError("no answer");
    }
    return stored;
  }
  std::string write(const Record& record, TimeLimit /*time_limit*/) override {
    if (is_down || record.version != (stored ? stored->version : "")) {
      throw ClusterError("not written");
    }
    stored = record;
    return stored->version = std::to_string(++writes);
  }
  void erase(const Owner& /*owner*/) override { stored.reset(); }
  Duration now() override { return time; }
  void sleep(Duration pause) override {
    time += pause;
    meanwhile();
  }

  /// A run on another machine takes or renews the lease. Its clock is an hour behind.
  void write_from_elsewhere() {
    const Moment then(std::chrono::floor<std::chrono::seconds>(time - 1h));
    stored = Record{{"shop", "app"},
                    std::to_string(++writes),
                    {.process = {"elsewhere", "", 7, 1}, .updated = then}};
  }
  void await_turn() {
    lease.await_turn([](const std::string& /*news*/) {});
  }
};

}  // namespace

TEST_CASE("a run that shows no sign of life for the term loses its lease") {
  World world;
  world.write_from_elsewhere();
  world.await_turn();
  CHECK(world.time.count() == 30'000);
  CHECK_NOTHROW(world.lease.write({}));
}

TEST_CASE("a run that renews its lease keeps it, whatever its clock says") {
  World world;
  world.write_from_elsewhere();
  world.meanwhile = [&] { world.write_from_elsewhere(); };
  CHECK_THROWS_WITH(world.await_turn(),
                    "the install of the release app by process 7 on elsewhere is still running, so "
                    "nothing was changed");
}

TEST_CASE("of two runs that have read one record, only the first to write goes on") {
  World world;
  world.await_turn();
  world.write_from_elsewhere();
  CHECK_THROWS_WITH(world.lease.write({}), doctest::Contains("so nothing was changed"));
  CHECK(world.writes == 1);
}

TEST_CASE("a run that was paused and has lost its lease writes nothing more") {
  World world;
  world.lease.write({});
  world.time += 1min;
  world.write_from_elsewhere();
  CHECK_THROWS_WITH(world.lease.keep_alive(true), doctest::Contains("so this run stops"));
  world.lease.give_up(RunState::failed);
  CHECK(world.writes == 2);
}

TEST_CASE("a run that cannot renew its lease goes on waiting, but stops before a write") {
  World world;
  world.lease.write({});
  world.is_down = true;
  world.time += 10s;
  CHECK_NOTHROW(world.lease.keep_alive(true));
  world.time += 15s;
  CHECK_NOTHROW(world.lease.keep_alive(false));
  CHECK_THROWS_AS(world.lease.keep_alive(true), ClusterError);
}

}  // namespace hookfilter
