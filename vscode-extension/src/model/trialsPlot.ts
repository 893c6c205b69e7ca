import type { Trial, Trials } from "./protocol";

const SIZE = { width: 300, height: 170 };
/** The failed trials lie in a band above the top. */
const AREA = { left: 58, right: 292, top: 30, bottom: 158, failures: 12 };

function escaped(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

function time(milliseconds: number): string {
  return `${Number(milliseconds.toPrecision(3))} ms`;
}

function describe({ choices, status, milliseconds, reason }: Trial): string {
  return `${choices}: ${milliseconds === undefined ? `${status}, ${reason}` : time(milliseconds)}`;
}

/** The trials in their order, against the logarithm of their time. Each has its `data-trial`. */
export function plotTrials({ trials, planned, running, best }: Trials): string {
  const times = trials.flatMap(({ milliseconds }) => milliseconds ?? []);
  const [least, most] = [Math.min(...times), Math.max(...times)];
  const x = (index: number) => AREA.left + ((AREA.right - AREA.left) * (index + 0.5)) / planned;
  const y = (milliseconds: number | undefined) => {
    if (milliseconds === undefined) return AREA.failures;
    const share = most > least ? Math.log(milliseconds / least) / Math.log(most / least) : 0;
    return AREA.bottom - share * (AREA.bottom - AREA.top);
  };
  const level = (label: string, at: number) =>
    `<line x1="${AREA.left}" x2="${AREA.right}" y1="${at}" y2="${at}"/>` +
    `<text x="${AREA.left - 4}" y="${at + 3}">${label}</text>`;
  const levels = [...new Set(times.length > 0 ? [least, most] : [])].map((t) =>
    level(time(t), y(t)),
  );
  if (times.length < trials.length) levels.push(level("failed", AREA.failures));

  const marks = trials.map((trial, index) => {
    const label = escaped(describe(trial));
    return (
      `<circle class="${index === best ? "best" : trial.status}" cx="${x(index)}" ` +
      `cy="${y(trial.milliseconds)}" r="${index === best ? 5 : 3.5}" data-trial="${index}" ` +
      `role="button" tabindex="0" aria-label="${label}"><title>${label}</title></circle>`
    );
  });
  const winner = best === undefined ? undefined : trials[best];
  const state = running ? "Trying" : trials.length < planned ? "Stopped at" : "Tried";
  const verdict = winner
    ? ` ${winner.finalist ? "Best" : "Best so far"}: ${describe(winner)}.`
    : "";
  return (
    `<p>${state} ${trials.length} of ${planned}.${escaped(verdict)}</p>` +
    `<svg viewBox="0 0 ${SIZE.width} ${SIZE.height}">${levels.join("")}${marks.join("")}</svg>` +
    `<p class="hint">A click on a trial selects it in the script.</p>`
  );
}
