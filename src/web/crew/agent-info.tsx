import { rolesWith } from '../../core/base/roles.ts';
import { dotted } from '../../core/base/text.ts';
import { money, tokenCount } from '../../core/state/spend.ts';
import type { Report } from '../../views/report.ts';
import { useRun } from '../run/context.ts';
import type { Tone } from '../ui/format.ts';
import { percent } from '../ui/format.ts';
import { Gauge } from '../ui/primitives.tsx';

export type AgentReport = Report['agents'][number];

export const modelOf = ({ provider, model, effort, defaultModel }: AgentReport): string =>
  dotted(provider, model && `${model}${defaultModel ? ' (default)' : ''}`, effort);

export const spendOf = (agent: AgentReport): string => dotted(money(agent), tokenCount(agent)) || 'cost unknown';

export function Avatar({ agent }: { agent: AgentReport }) {
  const role = rolesWith(useRun().run.roster.roles).find(({ id }) => id === agent.role);
  return (
    <span
      aria-hidden
      className="grid size-7 shrink-0 place-items-center rounded-md"
      style={{ background: `color-mix(in srgb, ${role?.color} 18%, transparent)` }}
    >
      {role?.icon}
    </span>
  );
}

function contextTone(share: number): Tone {
  if (share >= 0.9) return 'bad';
  return share >= 0.7 ? 'warn' : 'accent';
}

export function ContextGauge({ agent: { context } }: { agent: AgentReport }) {
  if (!context?.size) return null;
  const share = context.used / context.size;
  return (
    <span className="flex items-center gap-2 text-muted text-xs tabular-nums">
      <Gauge share={share} label="Context" tone={contextTone(share)} />
      {percent(share)}
    </span>
  );
}
