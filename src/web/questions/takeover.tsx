import { Copy, ExternalLink } from 'lucide-react';
import { callCommand, postCommand, withErrorToast } from '../data/api.ts';
import { toast } from '../data/toasts.ts';
import { useApi } from '../data/use-api.ts';
import { actionDraftKey } from '../run/word-drafts.ts';
import { ask } from '../ui/ask.tsx';
import { Button } from '../ui/primitives.tsx';
import type { Question } from './answer.ts';
import { editorLink } from './editor-link.ts';

function Folder({ path }: { path: string }) {
  const copy = async () => {
    await navigator.clipboard.writeText(path);
    toast('The path is copied.');
  };
  return (
    <div className="flex w-full flex-wrap items-center gap-1">
      <span className="w-full text-muted text-xs">Your folder</span>
      <code className="code min-w-0 flex-1 select-all break-all text-text">{path}</code>
      {/* A page that is not served over HTTPS or from loopback has no clipboard. */}
      {window.isSecureContext && (
        <Button kind="quiet" label="Copy the path" onClick={() => withErrorToast(copy())}>
          <Copy />
        </Button>
      )}
    </div>
  );
}

/** The folder of a task that the user has taken over, and what they can do with it. */
export function TakeoverAnswers({ question: { runId, taskId, folder } }: { question: Question }) {
  const { data: settings } = useApi('GET /settings');
  const submit = () =>
    ask({
      title: `Submit ${taskId}`,
      text: 'All that is in your folder, committed or not, goes through the hooks, checks and reviews.',
      submitLabel: 'Submit',
      draftKeys: [actionDraftKey(runId, 'submit_task', taskId)],
      field: 'What you did, if you like',
      send: (summary) => callCommand(runId, 'submit_task', { taskId, summary: summary || undefined }),
    });
  const handBack = () =>
    ask({
      title: `Hand ${taskId} back`,
      text: 'An agent goes on from what is in your folder now.',
      submitLabel: 'Hand back',
      draftKeys: [actionDraftKey(runId, 'hand_back_task', taskId)],
      field: 'Instructions for it, if any',
      send: (words) => callCommand(runId, 'hand_back_task', { taskId, instructions: words || undefined }),
    });
  return (
    <div className="flex flex-wrap gap-1.5">
      {folder ? (
        <>
          <Folder path={folder} />
          <a className="btn" href={editorLink(folder, settings?.config.server.editorLink)}>
            <ExternalLink /> Open in editor
          </a>
          <Button kind="primary" onClick={submit}>
            Submit
          </Button>
        </>
      ) : (
        <Button onClick={() => postCommand(runId, 'take_task', { taskId })}>Try again</Button>
      )}
      <Button onClick={handBack}>Hand back</Button>
    </div>
  );
}
