mod admission;
mod numbers;
mod redaction;
mod roles;
mod splitting;

use ghost_policy::Region;
use proptest::test_runner::{Config, RngSeed};

/// An empty code gives no region.
fn region(code: &str) -> Option<Region> {
    (!code.is_empty()).then(|| code.parse().expect("a known region"))
}

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), ..Config::default() }
}
