//! Audio that never arrived, told apart from audio that was only held up.

use std::ops::Range;
use std::time::Duration;

/// Less than this is jitter, or a word at most.
const SHORTEST: Duration = Duration::from_secs(2);
/// Audio that was held up has all come this soon after the first of it.
const CATCH_UP: Duration = Duration::from_secs(1);

pub struct Dropouts {
    last_arrival: Duration,
    stall: Option<Stall>,
}

struct Stall {
    began: Duration,
    resumed: Duration,
    /// How much audio has come since.
    delivered: Duration,
}

impl Dropouts {
    pub fn new(now: Duration) -> Self {
        Self { last_arrival: now, stall: None }
    }

    /// Notes `length` of audio, and gives a stretch that is now known to be lost.
    pub fn arrive(&mut self, length: Duration, now: Duration) -> Option<Range<Duration>> {
        let before = std::mem::replace(&mut self.last_arrival, now);
        if now >= before + SHORTEST {
            let new = Stall { began: before, resumed: now, delivered: Duration::ZERO };
            self.stall.get_or_insert(new).resumed = now;
        }
        self.stall.as_mut()?.delivered += length;
        self.stall.take_if(|stall| now >= stall.resumed + CATCH_UP)?.lost(now)
    }

    /// No more will come.
    pub fn finish(&mut self, now: Duration) -> Option<Range<Duration>> {
        let last = Stall { began: self.last_arrival, resumed: now, delivered: Duration::ZERO };
        self.stall.take().unwrap_or(last).lost(now)
    }
}

impl Stall {
    fn lost(self, now: Duration) -> Option<Range<Duration>> {
        let until = now.saturating_sub(self.delivered);
        (until >= self.began + SHORTEST).then_some(self.began..until)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The seconds lost, when a tenth of a second of audio comes at each of these tenths.
    fn lost(arrivals: impl Iterator<Item = u32>, end: u32) -> Vec<(u64, u64)> {
        let tenth = Duration::from_millis(100);
        let mut dropouts = Dropouts::new(Duration::ZERO);
        let mut lost: Vec<_> = arrivals.flat_map(|at| dropouts.arrive(tenth, tenth * at)).collect();
        lost.extend(dropouts.finish(tenth * end));
        lost.iter().map(|it| (it.start.as_secs(), it.end.as_secs())).collect()
    }

    #[test]
    fn only_audio_that_never_comes_is_lost() {
        assert_eq!(lost(1..=100, 101), []);
        assert_eq!(lost((1..=20).chain([50; 30]).chain(51..=100), 101), []);
        assert_eq!(lost((1..=20).chain(51..=100), 101), [(2, 5)]);
        assert_eq!(lost(1..=20, 80), [(2, 8)]);
    }
}
