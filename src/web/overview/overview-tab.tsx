import { Link } from 'wouter';
import { clock, dotted } from '../../core/base/text.ts';
import { elapsedAt } from '../../core/state/breaks.ts';
import { money, totalUsd } from '../../core/state/spend.ts';
import { activityByAgent, FLOW_BANDS, flowOf, timeAndCostOf, tokenCurve } from '../../views/figures.ts';
import { useProject } from '../data/summaries.ts';
import { useRun } from '../run/context.ts';
import { colorOf, PURPOSE_TONE, percent, type Tone } from '../ui/format.ts';
import { Card, Dot, Empty, Figure, Omitted, Page, Scroll } from '../ui/primitives.tsx';
import { AreaChart } from './area-chart.tsx';

const SLICES = 48;
const MAX_MILESTONES = 200;
const BAND_TONE: Record<(typeof FLOW_BANDS)[number], Tone> = {
  done: 'ok',
  dropped: 'bad',
  checking: 'teal',
  working: 'info',
  waiting: 'muted',
};

function Payoff() {
  const { run, report, history, now } = useRun();
  const { elapsedMs, agentMs, purposes } = timeAndCostOf(run, history, now);
  const priced = totalUsd(report) > 0;
  const shares = purposes.map((part) => ({
    ...part,
    share: priced ? totalUsd(part) / totalUsd(report) : part.ms / Math.max(1, agentMs),
  }));
  return (
    <Card
      title="Did the crew pay off?"
      action={
        <Link className="btn btn-quiet" href={`${useProject(report.project).href}/compare`}>
          Compare runs
        </Link>
      }
    >
      <div className="grid gap-4 p-3.5">
        <div className="grid grid-cols-3 gap-3">
          <Figure label="Elapsed">{clock(elapsedMs)}</Figure>
          <Figure label="Summed agent time">{clock(agentMs)}</Figure>
          <Figure label="Agents at once">{(agentMs / Math.max(1, elapsedMs)).toFixed(1)}×</Figure>
        </div>
        <div className="grid gap-2">
          <div className="text-muted text-xs">
            {priced ? 'Share of spend' : 'Share of agent time, since no cost is known'}
          </div>
          <div className="flex h-2.5 gap-px overflow-hidden rounded-full bg-line">
            {shares.map(({ purpose, share }) => (
              <div key={purpose} style={{ flexGrow: share * 100, background: colorOf(PURPOSE_TONE[purpose]) }} />
            ))}
          </div>
          <div className="grid gap-1 sm:grid-cols-2">
            {shares.map((part) => (
              <div key={part.purpose} className="flex items-center gap-2">
                <Dot tone={PURPOSE_TONE[part.purpose]} />
                <span className="capitalize">{part.purpose}</span>
                <span className="truncate text-muted tabular-nums">{dotted(percent(part.share), money(part))}</span>
              </div>
            ))}
          </div>
        </div>
      </div>
    </Card>
  );
}

export default function OverviewTab() {
  const { run, report, history, now } = useRun();
  const curve = tokenCurve(history);
  const milestones = history.lines.filter(({ type }) =>
    ['run.milestone', 'task.landed', 'decision.recorded'].includes(type),
  );
  return (
    <Page wide>
      <div className="grid gap-4 lg:grid-cols-2">
        <Payoff />
        <Card title="Cumulative flow">
          <AreaChart
            label="Tasks in each state over time"
            series={FLOW_BANDS.map((band) => [band, BAND_TONE[band]])}
            points={flowOf(history).map((point) => ({ at: point.at, values: FLOW_BANDS.map((band) => point[band]) }))}
          />
        </Card>
        <Card title="Agents at work">
          <Scroll className="grid max-h-72 grid-cols-[auto_1fr] items-center gap-x-3 gap-y-1 p-3.5 text-xs">
            {Array.from(activityByAgent(run, history, now, SLICES), ([id, shares]) => [
              <span key={id} className="text-muted">
                {id}
              </span>,
              <span
                key={`${id}:`}
                role="img"
                aria-label={`${id} was in a turn ${percent(shares.reduce((a, b) => a + b) / SLICES)} of the time`}
                className="flex h-4 gap-px"
              >
                {shares
                  .map((share, slice) => ({ share, slice }))
                  .map(({ share, slice }) => (
                    <span
                      key={slice}
                      className="flex-1 rounded-[1px]"
                      style={{
                        background: `color-mix(in srgb, ${colorOf('info')} ${percent(share * 0.85)}, var(--color-hover))`,
                      }}
                    />
                  ))}
              </span>,
            ])}
          </Scroll>
        </Card>
        <Card title={report.tokensEstimated ? 'Tokens (partly estimated)' : 'Tokens'}>
          {report.tokens.output + report.tokens.input === 0 ? (
            <Empty>No tokens have been reported.</Empty>
          ) : (
            <AreaChart
              label="Tokens used over time"
              series={[['tokens', 'accent']]}
              points={curve.map(({ at, tokens }) => ({ at, values: [tokens] }))}
            />
          )}
        </Card>
        <Card title="Milestones" className="lg:col-span-2">
          {milestones.length === 0 && <Empty>None yet.</Empty>}
          <Scroll className="max-h-80 divide-y">
            <Omitted count={milestones.length - MAX_MILESTONES} />
            {milestones.slice(-MAX_MILESTONES).map(({ seq, at, type, text }) => (
              <div key={seq} className="row">
                <span className="w-12 shrink-0 text-muted text-xs tabular-nums">{clock(elapsedAt(run, at))}</span>
                <Dot tone={type === 'task.landed' ? 'ok' : 'accent'} />
                <span className="truncate">{text}</span>
              </div>
            ))}
          </Scroll>
        </Card>
      </div>
    </Page>
  );
}
