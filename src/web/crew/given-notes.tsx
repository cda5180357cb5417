import { Link } from 'wouter';
import { useProject } from '../data/summaries.ts';
import { useRun } from '../run/context.ts';

const REASONS = { pinned: 'pinned', relevant: 'shares words with its task', user: 'your note' };

/** Lists the entries of the project's knowledge that were in an agent's prompts. It shows nothing if there were none. */
export function GivenNotes({ agentId, className = '' }: { agentId: string; className?: string }) {
  const { run, report } = useRun();
  const { href } = useProject(report.project);
  const given = run.knowledgeGiven.get(agentId);
  if (!given) return null;
  return (
    <details className={`text-muted text-xs ${className}`}>
      <summary>Notes that it was given: {given.length}</summary>
      <ul aria-label={`Notes given to ${agentId}`} className="mt-1 grid grid-cols-1 gap-1 pl-3">
        {given.map(({ key, why }) => (
          <li key={key} className="break-words">
            <Link href={`${href}/knowledge`} className="text-text hover:underline">
              {key}
            </Link>{' '}
            · {REASONS[why]}
          </li>
        ))}
      </ul>
    </details>
  );
}
