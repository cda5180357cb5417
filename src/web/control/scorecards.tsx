import { dotted } from '../../core/base/text.ts';
import { money } from '../../core/state/spend.ts';
import { scorecardsOf, tallyOf } from '../../views/figures.ts';
import { useRun } from '../run/context.ts';
import { percent } from '../ui/format.ts';
import { Empty } from '../ui/primitives.tsx';

const HEADINGS = ['Role', 'Model', 'Started', 'Landed', 'First try', 'Attempts', 'Cost per landed task'];

export function Scorecards() {
  const { run } = useRun();
  const cards = scorecardsOf(run);
  if (cards.length === 0) return <Empty>There is no task to score.</Empty>;
  const all = tallyOf(run);
  const unfinished = all.tasks - all.ended - all.notStarted;
  return (
    <>
      <p className="px-3.5 py-2 text-muted text-xs">
        {dotted(
          `${all.landed} of ${all.tasks} landed`,
          unfinished > 0 && `${unfinished} unfinished`,
          all.notStarted > 0 && `${all.notStarted} not started`,
          all.doneBefore > 0 && `${all.doneBefore} more done before this run`,
        )}
      </p>
      <table className="grid-table">
        <thead>
          <tr>
            {HEADINGS.map((name) => (
              <th key={name}>{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {cards.map(({ role, model, tasks, landed, firstTryRate, meanAttempts, perLanded }) => (
            <tr key={role + model}>
              <td>{role}</td>
              <td>{model}</td>
              <td>{tasks}</td>
              <td>{landed}</td>
              <td>{firstTryRate === undefined ? '–' : percent(firstTryRate)}</td>
              <td>{meanAttempts?.toFixed(1) ?? '–'}</td>
              <td>{perLanded ? (money(perLanded) ?? 'unknown') : '–'}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
}
