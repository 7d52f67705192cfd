//! `ghost number`: what policy makes of a number. It dials nothing.

use anyhow::{Context, Result};
use ghost_policy::{Class, Number, Region};
use serde::Serialize;

use super::Output;
use crate::config::{Config, Home};
use crate::control::{Reply, Verdict};

/// Hundreds of thousands of numbers.
const MAX_INPUT_BYTES: u64 = 16 * 1024 * 1024;

#[derive(clap::Args)]
pub struct Args {
    /// Where national numbers are dialled from, such as US or GB
    #[arg(long, value_name = "XX")]
    pub region: Option<ghost_policy::Region>,
    /// Numbers, each in quotes if it has spaces; - reads one a line
    #[arg(required = true, value_name = "NUMBER")]
    pub numbers: Vec<String>,
}

#[derive(Serialize)]
struct Classified<'a> {
    class: Class,
    e164: Option<&'a str>,
}

/// Returns whether every number may be dialled.
pub fn run(args: &Args, home: Home, out: &Output) -> Result<bool> {
    let region = match args.region {
        Some(region) => Some(region),
        None => Config::load(home)?.region,
    };
    // `ghost number +1 202 555 0102`, unquoted, is one number and not four.
    let together = args.numbers.join(" ");
    let is_one = args.numbers.len() > 1
        && Number::parse(&together, region).is_ok()
        && together.starts_with(['+', '0', '(']);
    let numbers = if is_one { std::slice::from_ref(&together) } else { &args.numbers };

    let mut all_allowed = true;
    for argument in numbers {
        let piped = (argument == "-")
            .then(|| crate::text::read_from(std::io::stdin(), MAX_INPUT_BYTES))
            .transpose()
            .context("Cannot read standard input")?;
        let typed: Vec<_> = match &piped {
            Some(text) => text.lines().filter(|line| !line.trim().is_empty()).collect(),
            None => vec![argument.as_str()],
        };
        for typed in typed {
            all_allowed &= out.row(&classify(typed, region));
        }
    }
    Ok(all_allowed)
}

fn classify(typed: &str, region: Option<Region>) -> Reply {
    match Number::parse(typed, region) {
        Ok(number) => Reply::said(format!("{} may be dialled.", number.e164()))
            .with(&Classified { class: Class::Allow, e164: Some(number.e164()) }),
        Err(barred) => Reply::failed(Verdict::Refused, barred.to_string())
            .with(&Classified { class: barred.class(), e164: barred.e164() }),
    }
}
