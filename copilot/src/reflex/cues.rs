//! The points that a call is likeliest to raise, as far as its goal tells.

use ghost_language::value::Kind;

use super::{Point, Scene};

impl Scene<'_> {
    /// The likeliest first. None names a figure of theirs, since none has been heard.
    pub fn likely_points(&self) -> Vec<Point> {
        let wished = [Kind::Day, Kind::Time].into_iter().map(|kind| self.wanted(&kind));
        let conflicts = wished.filter(|wanted| !wanted.is_empty()).map(|wanted| Point::Conflict {
            heard: Vec::new(),
            only: false,
            wanted,
            exhausted: false,
        });
        let haggle = self.agenda.price.scale().map(|_| Point::Try(self.lever()));
        let anywhere = [
            Point::Try(self.after_refusal(&[])),
            Point::Fee { figure: None, label: None, is_barred: true },
            Point::Vague,
            Point::Scam,
        ];
        conflicts.chain(haggle).chain(anywhere).collect()
    }
}
