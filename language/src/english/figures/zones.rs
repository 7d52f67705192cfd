//! The time zone said after a time.

use super::lexicon::Class;
use crate::english::text::Text;
use crate::value::Zone;

static INITIALS: Class = Class::new(
    "et|est|edt|ct|cst|cdt|mt|mst|mdt|pt|pst|pdt|gmt|utc|bst|cet|cest|ist|aest|aedt|acst|acdt,
    awst|nzst|nzdt|sgt|hkt|jst|hst",
);
static REGIONS: Class =
    Class::new("eastern|central|mountain|pacific|atlantic, central european, australian eastern");
/// Followed by "time". A recogniser gives these no capital.
static PLACES: Class = Class::new(
    "uk|london|british|irish|dublin|india|indian|delhi|sydney|melbourne|brisbane|perth|adelaide,
    queensland|auckland|chicago|denver|arizona|california|hawaii|alaska|toronto|singapore|dubai,
    tokyo|paris|berlin|my|our, new york|zealand, east|west coast, hong kong",
);
/// Says that a time is on the listener's own clock.
pub static LOCAL: Class = Class::new(
    "your|local time, your local time, your end, for you, where you are, at|on your end, yours",
);

pub fn is_name(word: &str) -> bool {
    INITIALS.has(word) || REGIONS.has(word)
}

/// The zone named at `at`, and the index after it.
pub fn zone(text: &Text, at: usize) -> Option<(Zone, usize)> {
    if !text.goes_on(at) {
        return None;
    }
    let time = |end| text.follows(end, "standard|daylight|summer time, time");
    let (name, end) = if INITIALS.has(text.at(at)) && text.follows(at + 1, "scan").is_none() {
        (text.at(at).to_uppercase(), text.past(at + 1, "time"))
    } else if let Some(end) = REGIONS.starting(text, at) {
        let is_place = text.is_name(end)
            && text.is_content_after(end)
            && super::calendar::full_name(text.at(end)).is_none();
        (titled(text, at, end), time(end).or((!is_place).then_some(end))?)
    } else {
        let named = (at..at + 2).take_while(|&at| text.is_name(at) && text.at(at) != "time").last();
        let place = PLACES.starting(text, at).or(named.map(|last| last + 1))?;
        (format!("{} time", titled(text, at, place)), time(place)?)
    };
    Some((Zone::try_from(name).ok()?, end))
}

fn titled(text: &Text, start: usize, end: usize) -> String {
    let words = (start..end).map(|at| match text.at(at) {
        word @ ("my" | "our") => word.to_owned(),
        word if word.len() <= 2 => word.to_uppercase(),
        word => {
            word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect()
        }
    });
    words.collect::<Vec<_>>().join(" ")
}
