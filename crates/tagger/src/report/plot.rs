//! Points and lines, drawn as SVG.

use plotters::prelude::*;

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];

/// One figure against another.
#[derive(Clone, Debug, PartialEq)]
pub struct Plot {
    /// What it shows.
    pub title: String,
    /// What lies across, and what upward.
    pub axes: [&'static str; 2],
    /// Each in its own colour.
    pub series: Vec<Series>,
}

/// Points that belong together.
#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    /// Its name in the legend.
    pub name: String,
    /// Across, and upward.
    pub points: Vec<(f64, f64)>,
    /// How they are drawn.
    pub mark: Mark,
}

/// How a [`Series`] is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "each variant is as named")]
pub enum Mark {
    Line,
    Dots,
    Rings,
}

impl Plot {
    /// Each series with its colour in CSS, and a sign like its mark.
    pub(super) fn legend(&self) -> impl Iterator<Item = (&str, String, char)> {
        self.series.iter().zip(COLOURS.iter().cycle()).map(|(series, RGBColor(red, green, blue))| {
            let sign = match series.mark {
                Mark::Line => '━',
                Mark::Dots => '●',
                Mark::Rings => '○',
            };
            (series.name.as_str(), format!("rgb({red},{green},{blue})"), sign)
        })
    }

    pub(super) fn svg(&self) -> Result<String, DrawingAreaErrorKind<std::io::Error>> {
        let mut svg = String::new();
        {
            let area = SVGBackend::with_string(&mut svg, (720, 380)).into_drawing_area();
            let mut chart = ChartBuilder::on(&area)
                .margin(12)
                .x_label_area_size(44)
                .y_label_area_size(60)
                .build_cartesian_2d(self.range(|point| point.0), self.range(|point| point.1))?;
            let mut mesh = chart.configure_mesh();
            mesh.max_light_lines(0).bold_line_style(BLACK.mix(0.1)).label_style(("sans-serif", 16));
            let label = |value: &f64| ((value * 1e6).round() / 1e6 + 0.0).to_string();
            mesh.x_label_formatter(&label)
                .y_label_formatter(&label)
                .x_desc(self.axes[0])
                .y_desc(self.axes[1])
                .draw()?;
            for (series, colour) in self.series.iter().zip(COLOURS.iter().cycle()) {
                let (points, stroke) = (series.points.iter().copied(), colour.stroke_width(2));
                match series.mark {
                    Mark::Line => chart.draw_series(LineSeries::new(points, stroke))?,
                    Mark::Dots => chart.draw_series(points.map(|at| Circle::new(at, 4, colour.mix(0.7).filled())))?,
                    Mark::Rings => chart.draw_series(points.map(|at| Circle::new(at, 4, stroke)))?,
                };
            }
        }
        Ok(svg)
    }

    /// All points, and a margin.
    fn range(&self, coordinate: fn(&(f64, f64)) -> f64) -> std::ops::Range<f64> {
        let values = || self.series.iter().flat_map(|series| &series.points).map(coordinate);
        let (least, most) = (values().reduce(f64::min).unwrap_or(0.0), values().reduce(f64::max).unwrap_or(1.0));
        let margin = ((most - least) * 0.04).max(0.001);
        least - margin..most + margin
    }
}
