//! Fourier transforms whose plans are shared by every call on a thread.

use std::cell::RefCell;

use realfft::RealFftPlanner;
use realfft::num_complex::Complex32;

pub type Spectrum = Vec<Complex32>;

const SIZED: &str = "the buffers are made for the plan";

thread_local! {
    static PLANNER: RefCell<RealFftPlanner<f32>> = RefCell::new(RealFftPlanner::new());
}

/// `samples` must be even in number.
pub fn forward(mut samples: Vec<f32>) -> Spectrum {
    let plan = PLANNER.with_borrow_mut(|planner| planner.plan_fft_forward(samples.len()));
    let mut spectrum = plan.make_output_vec();
    plan.process(&mut samples, &mut spectrum).expect(SIZED);
    spectrum
}

pub fn inverse(mut spectrum: Spectrum) -> Vec<f32> {
    let last = spectrum.len() - 1;
    (spectrum[0].im, spectrum[last].im) = (0.0, 0.0);
    let plan = PLANNER.with_borrow_mut(|planner| planner.plan_fft_inverse(2 * last));
    let mut samples = plan.make_output_vec();
    plan.process(&mut spectrum, &mut samples).expect(SIZED);
    let scale = (samples.len() as f32).recip();
    samples.iter_mut().for_each(|sample| *sample *= scale);
    samples
}
