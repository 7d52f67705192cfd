//! Questions put to libphonenumber's numbering plans.
//!
//! The `phonenumber` crate supplies the plans, but not the matching: it accepts a pattern that fits
//! only the start of a number, and strips a trunk prefix twice. Either could let a barred number
//! through, so its patterns are anchored and applied here.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use phonenumber::Metadata;
use phonenumber::metadata::{DATABASE, Descriptor};
use regex::Regex;

use super::Region;

const SHORT_NUMBERS: &str = include_str!("../../data/short-numbers.tsv");

/// One region's numbering plan.
#[derive(Clone, Copy)]
pub(super) struct Plan(&'static Metadata);

impl Plan {
    pub fn of(region: Region) -> Option<Self> {
        DATABASE.by_id(region.as_str()).map(Self)
    }

    /// The plans that share a country code, the main one first.
    pub fn sharing(country_code: u16) -> Vec<Self> {
        DATABASE.by_code(&country_code).into_iter().flatten().map(Self).collect()
    }

    /// The main plan for the country code that starts `digits`, and the digits after the code.
    pub fn by_leading_code(digits: &str) -> Option<(Self, &str)> {
        if digits.starts_with('0') {
            return None;
        }
        (1..=3).find_map(|length| {
            let (code, rest) = digits.split_at_checked(length)?;
            Some((*Self::sharing(code.parse().ok()?).first()?, rest))
        })
    }

    pub fn country_code(self) -> u16 {
        self.0.country_code()
    }

    pub fn region(self) -> Option<Region> {
        self.0.id().parse().ok()
    }

    pub fn trunk_prefix(self) -> Option<&'static str> {
        self.0.national_prefix()
    }

    /// What follows the prefix for calling abroad, such as 011 in the US.
    pub fn after_exit_code(self, digits: &str) -> Option<&str> {
        let exit_code = compiled(self.0.international_prefix()?.as_str(), "")?;
        Some(&digits[exit_code.find(digits)?.end()..])
    }

    /// The national number, if `digits` has a trunk or carrier prefix or omits a fixed area code.
    pub fn after_trunk_prefix(self, digits: &str) -> Option<String> {
        let pattern = self.0.national_prefix_for_parsing().map(|pattern| pattern.as_str());
        let found = compiled(pattern.or(self.trunk_prefix())?, "")?.captures(digits)?;
        let mut national = String::new();
        if let Some(rule) = self.0.national_prefix_transform_rule()
            && found.get(found.len() - 1).is_some()
        {
            found.expand(rule, &mut national);
        }
        Some(national + &digits[found.get(0)?.end()..])
    }

    pub fn is_ordinary(self, national: &str) -> bool {
        let kinds = self.0.descriptors();
        let ordinary = [
            kinds.fixed_line(),
            kinds.mobile(),
            kinds.toll_free(),
            kinds.voip(),
            kinds.uan(),
            kinds.personal_number(),
            kinds.pager(),
            kinds.voicemail(),
        ];
        fits(kinds.general(), national)
            && ordinary.into_iter().flatten().any(|kind| fits(kind, national))
    }

    pub fn is_premium(self, national: &str) -> bool {
        let kinds = self.0.descriptors();
        [kinds.premium_rate(), kinds.shared_cost()]
            .into_iter()
            .flatten()
            .any(|kind| fits(kind, national))
    }

    pub fn is_emergency(self, digits: &str) -> bool {
        self.short_patterns().is_some_and(|(emergency, _)| matches_whole(emergency, digits))
    }

    pub fn is_short_code(self, digits: &str) -> bool {
        self.short_patterns().is_some_and(|(_, short)| matches_whole(short, digits))
    }

    fn short_patterns(self) -> Option<(&'static str, &'static str)> {
        let id = self.0.id();
        SHORT_NUMBERS
            .lines()
            .find_map(|line| line.strip_prefix(id)?.strip_prefix('\t')?.split_once('\t'))
    }
}

pub(super) fn matches_whole(pattern: &'static str, digits: &str) -> bool {
    compiled(pattern, "$").is_some_and(|regex| regex.is_match(digits))
}

fn fits(kind: &'static Descriptor, national: &str) -> bool {
    matches_whole(kind.national_number().as_str(), national)
}

/// Compiles on first use: there are thousands of patterns, and one user needs a handful.
fn compiled(pattern: &'static str, end: &'static str) -> Option<Arc<Regex>> {
    type Cache = BTreeMap<(&'static str, &'static str), Option<Arc<Regex>>>;
    static CACHE: Mutex<Cache> = Mutex::new(BTreeMap::new());

    let compile = || Regex::new(&format!("(?x-u)^(?:{pattern}\n){end}")).ok().map(Arc::new);
    let mut cache = CACHE.lock().unwrap_or_else(PoisonError::into_inner);
    cache.entry((pattern, end)).or_insert_with(compile).clone()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A barring pattern that did not compile would bar nothing.
    #[test]
    fn every_barring_pattern_compiles() {
        let mut patterns = Vec::new();
        for plan in DATABASE.iter().map(Plan) {
            let kinds = plan.0.descriptors();
            let barred = [kinds.premium_rate(), kinds.shared_cost()].into_iter().flatten();
            patterns.extend(barred.map(|kind| kind.national_number().as_str()));
            patterns.extend(plan.short_patterns().into_iter().flat_map(<[_; 2]>::from));
        }
        assert!(patterns.len() > 600);
        for pattern in patterns {
            assert!(compiled(pattern, "$").is_some(), "{pattern}");
        }
    }
}
