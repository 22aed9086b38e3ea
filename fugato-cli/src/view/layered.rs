//! Places a scene in layers from the top down, with `dagre`.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use dagre::graph::{Graph, GraphOptions};
use dagre::layout::types::LabelPos;
use dagre::{EdgeLabel, LayoutOptions, NodeLabel};

use super::geometry::{Curve, Point, point};
use super::scene::{Arrow, Scene};

const MAX_ELEMENTS: usize = 3_000;
/// The most layers that the edges may span in all. The work grows faster than that sum.
const MAX_SPANS: usize = 20_000;
/// For what those limits do not foresee.
const MAX_TIME: Duration = Duration::from_secs(30);
/// The library recurses along paths.
const STACK: usize = 256 << 20;

/// The error says why there is no layout.
pub fn place(scene: &mut Scene<'_>) -> Result<(), String> {
    let refuse = |cause| {
        let advice = "give each vertex the properties x and y instead";
        Err(format!("{cause}; {advice}"))
    };
    let size = scene.model.labels().count();
    if size > MAX_ELEMENTS {
        return refuse(format!(
            "it has {size} vertices and edges, and a layout takes at most {MAX_ELEMENTS}"
        ));
    }
    let spans = spans(scene);
    if spans > MAX_SPANS {
        return refuse(format!(
            "it is too tangled to lay out: its edges span {spans} layers, and the limit is {MAX_SPANS}"
        ));
    }
    let (sender, receiver) = mpsc::channel();
    let problem = Problem::of(scene);
    let worker = thread::Builder::new().stack_size(STACK);
    (worker.spawn(move || _ = sender.send(problem.solve())))
        .map_err(|error| format!("cannot start the layout: {error}"))?;
    match receiver.recv_timeout(MAX_TIME) {
        Ok(Some(solution)) => solution.apply(scene),
        Err(RecvTimeoutError::Timeout) => {
            return refuse(format!("its layout took over {MAX_TIME:?}"));
        }
        _ => return refuse("its layout failed".into()),
    }
    Ok(())
}

/// The nodes, from the start on. Edges that lead back to earlier ones point up.
fn order(scene: &Scene<'_>) -> Vec<usize> {
    let rest = (0..scene.nodes.len()).filter(|&node| Some(node) != scene.start);
    scene.start.into_iter().chain(rest).collect()
}

/// An estimate, from layers that follow a depth-first search as the library's do.
fn spans(scene: &Scene<'_>) -> usize {
    let count = scene.nodes.len();
    let mut exits = vec![Vec::new(); count];
    for arrow in &scene.arrows {
        exits[arrow.from].push(arrow.to);
    }
    // A node's height is known once the search has left it.
    let (mut is_seen, mut heights) = (vec![false; count], vec![None; count]);
    let mut stack = Vec::from_iter(order(scene).into_iter().rev().map(|node| (node, false)));
    while let Some((node, is_leaving)) = stack.pop() {
        if is_leaving {
            let below = exits[node].iter().filter_map(|&next| heights[next]).max();
            heights[node] = Some(below.map_or(0, |height: usize| height + 1));
        } else if !is_seen[node] {
            is_seen[node] = true;
            stack.push((node, true));
            stack.extend(exits[node].iter().rev().map(|&next| (next, false)));
        }
    }
    let height = |node: usize| heights[node].unwrap_or(0);
    let span = |arrow: &Arrow<'_>| height(arrow.from).abs_diff(height(arrow.to));
    scene.arrows.iter().map(span).sum()
}

/// The sizes of a scene, which a thread can own.
struct Problem {
    /// Each node's index, its size, and the size of its loops.
    nodes: Vec<(usize, Point, Point)>,
    /// Each arrow's ends, and the size of its caption.
    arrows: Vec<(usize, usize, Point)>,
}

struct Solution {
    centres: Vec<Point>,
    /// Each arrow's bends, and the centre of its caption.
    routes: Vec<(Vec<Point>, Point)>,
}

impl Problem {
    fn of(scene: &Scene<'_>) -> Self {
        let nodes = order(scene).into_iter().map(|index| {
            let node = &scene.nodes[index];
            (index, node.look.rect.size, node.loops_size())
        });
        let arrows = (scene.arrows.iter()).map(|it| (it.from, it.to, it.look.rect.size));
        Self {
            nodes: nodes.collect(),
            arrows: arrows.collect(),
        }
    }

    fn solve(&self) -> Option<Solution> {
        let mut graph = Graph::with_options(GraphOptions {
            directed: true,
            multigraph: true,
            compound: false,
        });
        let name = |index: usize| format!("n{index}");
        let caption = |size: Point| EdgeLabel {
            width: size.x,
            height: size.y,
            labelpos: LabelPos::Center,
            ..EdgeLabel::default()
        };
        for &(index, size, loops) in &self.nodes {
            let label = NodeLabel {
                width: size.x,
                height: size.y,
                ..NodeLabel::default()
            };
            graph.set_node(name(index), Some(label));
            // One loop of the library's keeps room on the right for all of ours.
            if loops.x > 0.0 {
                graph.set_edge(name(index), name(index), Some(caption(loops)), None);
            }
        }
        for (index, &(from, to, size)) in self.arrows.iter().enumerate() {
            let label = Some(caption(size));
            graph.set_edge(name(from), name(to), label, Some(&name(index)));
        }
        let options = LayoutOptions {
            nodesep: 30.0,
            edgesep: 16.0,
            ranksep: 64.0,
            ..LayoutOptions::default()
        };
        if !self.nodes.is_empty() {
            dagre::layout(&mut graph, Some(options));
        }

        let mut centres = Vec::new();
        for index in 0..self.nodes.len() {
            let node = graph.node(&name(index))?;
            centres.push(point(node.x?, node.y?));
        }
        let mut routes = Vec::new();
        for (index, &(from, to, size)) in self.arrows.iter().enumerate() {
            let edge = graph.edge(&name(from), &name(to), Some(&name(index)))?;
            let bends = edge.points.get(1..edge.points.len().checked_sub(1)?)?;
            let bends = Vec::from_iter(bends.iter().map(|it| point(it.x, it.y)));
            let caption = edge.x.zip(edge.y).map(|(x, y)| point(x, y));
            let caption = caption.unwrap_or(*bends.first()?);
            // The line runs straight through its caption, so that the two are seen as one.
            let down = centres[from].y < centres[to].y;
            let half = point(0.0, size.y * if down { 0.3 } else { -0.3 });
            let bends = bends.into_iter().flat_map(|bend| match bend == caption {
                true => vec![bend - half, bend + half],
                false => vec![bend],
            });
            routes.push((bends.collect(), caption));
        }
        Some(Solution { centres, routes })
    }
}

impl Solution {
    fn apply(self, scene: &mut Scene<'_>) {
        for (node, centre) in scene.nodes.iter_mut().zip(self.centres) {
            node.look.rect.centre = centre;
            node.place_loops(1.0);
        }
        for (arrow, (mut line, caption)) in scene.arrows.iter_mut().zip(self.routes) {
            let port = |node: usize, bend: Point| scene.nodes[node].look.rect.port(bend);
            line.push(port(arrow.to, line[line.len() - 1]));
            line.insert(0, port(arrow.from, line[0]));
            arrow.curve = Curve::smooth(&line);
            arrow.look.rect.centre = caption;
        }
    }
}
