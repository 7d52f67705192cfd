//! Calls as data. A script is calls parted by blank lines, each made of these lines:
//!
//! ```text
//! goal: table for 4 on Friday        first, then optionally `today:` and `fact:` lines
//! you: a table on Friday please
//! them: one moment                   must get silence
//! them: only Saturday => Saturday    must get a hint with these words (`a & b`; `*` for any hint)
//! them: we're a bit busy => ?        either is fine
//! call: ...                          room mode, otherwise like `them:`
//! note: Saturday is fine too
//! end: agreed, date Saturday         the outcome (`no deal` for any but agreed), then terms
//! ```

use ghost_copilot::{Advisor, Closing, Facts, Goal, Outcome, Speaker, Turn, Verdict};

#[derive(Default)]
struct Report {
    misses: Vec<String>,
    /// Right answers and chances, for hints, silences, outcomes and terms.
    tallies: [(u32, u32); 4],
}

/// Runs every call of a script, and fails with all that went wrong.
#[track_caller]
pub fn check(script: &str) {
    let report = Report::of(script);
    assert!(report.tallies.iter().any(|&(_, chances)| chances > 0), "the script checks nothing");
    assert!(report.misses.is_empty(), "\n{}", report.misses.join("\n"));
}

/// The share of a script's hints, silences, outcomes and terms that came out right.
pub fn score(script: &str) -> [f64; 4] {
    let report = Report::of(script);
    println!("{}", report.misses.join("\n"));
    report.tallies.map(|(right, chances)| f64::from(right) / f64::from(chances))
}

/// The advisor after one call of a script, whatever it answered.
pub fn after(call: &str) -> Advisor {
    Report::default().play(call).expect("a call starts with its goal")
}

impl Report {
    fn of(script: &str) -> Self {
        let mut report = Self::default();
        script.replace("\r\n", "\n").split("\n\n").for_each(|call| report.run(call));
        report
    }

    fn run(&mut self, call: &str) {
        let Some(advisor) = self.play(call) else { return };
        let Some(end) = field(call, "end").next() else { return };
        let summary = advisor.summary(Closing::default());
        let json = serde_json::to_value(&summary).expect("a summary is JSON");
        let context = format!("[{}] {}", advisor.goal().text(), json["terms"]);
        let mut expected = end.split(", ");
        let outcome = expected.next().unwrap_or_default();
        let is_right = json["outcome"] == outcome
            || outcome == "no deal" && summary.outcome != Outcome::Agreed;
        self.count(
            2,
            is_right,
            format!("{context}\n    wanted {outcome}, got {}", json["outcome"]),
        );
        for (name, value) in expected.filter_map(|term| term.split_once(' ')) {
            let found = json["terms"][name].to_string();
            let is_right = found.trim_matches('"').trim_end_matches(".0") == value;
            self.count(3, is_right, format!("{context}\n    wanted {name} {value}"));
        }
    }

    fn play(&mut self, call: &str) -> Option<Advisor> {
        let today = field(call, "today").next().map(|date| date.parse().expect("an ISO date"));
        let goal = field(call, "goal").next()?;
        let facts =
            Facts::parse(&field(call, "fact").collect::<Vec<_>>().join("\n")).expect("facts");
        let mut advisor = Advisor::new(Goal::parse(goal, today).expect("a goal"), facts);
        let mut t = 0.0;
        for (who, line) in call.lines().filter_map(|line| line.trim().split_once(": ")) {
            let speaker = match who {
                "you" => Speaker::You,
                "them" => Speaker::Them,
                "call" => Speaker::Call,
                "note" => {
                    advisor.note(line).expect("a note");
                    continue;
                }
                _ => continue,
            };
            let (text, expected) = line.split_once(" => ").unwrap_or((line, ""));
            let hint = match advisor.hear(Turn { speaker, text: text.to_owned(), t }) {
                Verdict::Hint(advice) => Some(advice.text),
                Verdict::Silent(_) => None,
            };
            t += 1.0 + 0.4 * text.split(' ').count() as f64;
            let miss = format!("[{goal}] {line}\n    got {hint:?}");
            match expected {
                "?" => {}
                "" if speaker == Speaker::You && hint.is_none() => {}
                "" => self.count(1, hint.is_none(), miss),
                _ => {
                    let has = |hint: String| {
                        expected.split(" & ").all(|words| words == "*" || hint.contains(words))
                    };
                    self.count(0, hint.is_some_and(has), miss);
                }
            }
        }
        Some(advisor)
    }

    fn count(&mut self, tally: usize, is_right: bool, miss: String) {
        self.tallies[tally].0 += u32::from(is_right);
        self.tallies[tally].1 += 1;
        self.misses.extend((!is_right).then_some(miss));
    }
}

fn field<'a>(call: &'a str, name: &'a str) -> impl Iterator<Item = &'a str> {
    call.lines().filter_map(move |line| line.trim().strip_prefix(name)?.strip_prefix(": "))
}
