//! From digits to a verdict.

use super::barred::{Barred, Cause};
use super::plan::{Plan, matches_whole};
use super::typed::Typed;
use super::{Number, Region};

/// Mobile phones treat these as emergency numbers wherever they are.
const EMERGENCY_EVERYWHERE: [&str; 4] = ["112", "911", "999", "000"];

/// Few short codes are longer, and few whole numbers are as short.
const MAX_SHORT_CODE_DIGITS: usize = 6;

/// Ranges that the plans call ordinary but that are billed like premium ones, as E.164 digits.
const COSTLY: &str = r"
      (?:87[08]|88[1-3]|888) \d+   # satellite and other international networks
    | 1 \d{3} 976 \d{4}            # North American pay-per-call exchanges
    | 44 70 \d{8}                  # UK personal numbers, which pass for mobiles
";

/// UK ranges kept for fiction. The plans leave them out, though they include North America's.
const FICTIONAL: &str = r"44 (?:7700900|1632960) \d{3}";

pub(super) fn classify(typed: &Typed, region: Option<Region>) -> Result<Number, Barred> {
    let home = region.and_then(Plan::of);
    let digits = typed.digits.as_str();
    if EMERGENCY_EVERYWHERE.contains(&digits) {
        return Err(Cause::Emergency.into());
    }
    if !typed.plus {
        refuse_local_service(digits, home)?;
    }

    let mut readings = Vec::new();
    for digits in typed.without_bracketed_zero.iter().chain([&typed.digits]) {
        readings.extend(if typed.plus { international(digits) } else { dialled(digits, home) });
    }
    if let Some(verdict) = readings.iter().find_map(Reading::verdict) {
        return verdict;
    }
    Err(match (typed.plus, region, readings.first()) {
        (false, ..) if digits.len() <= MAX_SHORT_CODE_DIGITS => Cause::Short,
        (false, Some(region), _) => Cause::NotInRegion(region),
        (_, _, Some(reading)) => Cause::NotInCountry(reading.country_code),
        (false, None, None) => Cause::NoRegion,
        (true, _, None) => Cause::UnknownCountry,
    }
    .into())
}

/// Bars what a phone at `home` would take for a service, even if it also reads as a whole number.
fn refuse_local_service(digits: &str, home: Option<Plan>) -> Result<(), Cause> {
    let Some(home) = home else { return Ok(()) };
    if home.is_emergency(digits) {
        return Err(Cause::Emergency);
    }
    let lacks_trunk_prefix = home.trunk_prefix().is_some_and(|trunk| !digits.starts_with(trunk));
    if home.is_short_code(digits) || lacks_trunk_prefix && digits.len() <= MAX_SHORT_CODE_DIGITS {
        return Err(Cause::Short);
    }
    Ok(())
}

/// One way to divide the digits into a country code and a national number.
struct Reading {
    country_code: u16,
    national: String,
}

/// The readings of digits that start with a country code, likeliest first.
fn international(digits: &str) -> Vec<Reading> {
    let Some((plan, national)) = Plan::by_leading_code(digits) else { return Vec::new() };
    Reading::each(plan, [Some(national.to_owned()), plan.after_trunk_prefix(national)])
}

/// The readings of digits dialled without a `+`, likeliest first.
fn dialled(digits: &str, home: Option<Plan>) -> Vec<Reading> {
    let mut readings = Vec::new();
    if let Some(home) = home {
        readings.extend(home.after_exit_code(digits).into_iter().flat_map(international));
        let nationals = [home.after_trunk_prefix(digits), Some(digits.to_owned())];
        readings.extend(Reading::each(home, nationals));
        if digits.starts_with(&home.country_code().to_string()) {
            readings.extend(international(digits));
        }
    }
    // People copy these two exit codes from abroad, whatever their own is.
    let abroad = digits.strip_prefix("00").or(digits.strip_prefix("011"));
    readings.extend(abroad.into_iter().flat_map(international));
    readings
}

impl Reading {
    fn each(plan: Plan, nationals: [Option<String>; 2]) -> Vec<Self> {
        let country_code = plan.country_code();
        nationals.into_iter().flatten().map(|national| Self { country_code, national }).collect()
    }

    /// `None` if nobody can have this number. What is judged here is exactly what gets dialled.
    fn verdict(&self) -> Option<Result<Number, Barred>> {
        let Self { country_code, national } = self;
        let plans = Plan::sharing(*country_code);
        let main = *plans.first()?;
        let whole = format!("{country_code}{national}");
        let number = |plan: Plan| Number {
            e164: format!("+{whole}"),
            country_code: *country_code,
            region: plan.region(),
        };

        let brief = national.len() <= MAX_SHORT_CODE_DIGITS;
        if EMERGENCY_EVERYWHERE.contains(&national.as_str())
            || brief && plans.iter().any(|plan| plan.is_emergency(national))
        {
            return Some(Err(Cause::Emergency.into()));
        }
        // Regions that share a code share its premium ranges, so any one of them can bar a number.
        if let Some(&plan) = plans.iter().find(|plan| plan.is_premium(national)) {
            return Some(Err(Cause::Premium(number(plan)).into()));
        }
        if main.is_short_code(national) {
            return Some(Err(Cause::Short.into()));
        }
        if matches_whole(FICTIONAL, &whole) {
            return Some(Ok(number(main)));
        }
        let number = number(plans.into_iter().find(|plan| plan.is_ordinary(national))?);
        if matches_whole(COSTLY, &whole) {
            return Some(Err(Cause::Premium(number).into()));
        }
        Some(Ok(number))
    }
}
