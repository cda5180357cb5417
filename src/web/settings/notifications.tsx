import { type ReactNode, useState } from 'react';
import { messageOf } from '../../core/base/errors.ts';
import { dotted, plural } from '../../core/base/text.ts';
import type { Api } from '../../server/api.ts';
import { call, withErrorToast } from '../data/api.ts';
import { toast } from '../data/toasts.ts';
import { useApi, usePolling } from '../data/use-api.ts';
import { ask } from '../ui/ask.tsx';
import { Form } from '../ui/form.tsx';
import { timeOf } from '../ui/format.ts';
import { Badge, Button, Card, Empty, Field, Loading, Note } from '../ui/primitives.tsx';
import { useProblems } from '../ui/problems.tsx';

type Status = Api['GET /notifications'];
type DeliveryStats = Omit<Status['webhooks'][number], 'origin'>;

const REFRESH_MS = 2000;

const setTelegram = (key: string, value: unknown) =>
  call('POST /settings', {}, { changes: [{ path: ['notifications', 'telegram', key], value }] });

async function sendTest() {
  for (const { name, trouble } of (await withErrorToast(call('POST /notifications/test'))) ?? [])
    toast(`${name}: ${trouble ?? 'delivered'}`, trouble ? 'bad' : 'ok');
}

function Receiver({ of, detail, children }: { of: DeliveryStats; detail?: string; children?: ReactNode }) {
  const { name, sent, waiting, dropped, trouble } = of;
  return (
    <li className="grid gap-1.5 py-2 pr-1.5 pl-3.5">
      <div className="flex min-h-7 flex-wrap items-center gap-x-3">
        <span className="break-all font-medium">{name}</span>
        <span className="flex-1 text-muted text-xs">
          {dotted(
            detail,
            `${plural(sent, 'notice')} sent`,
            waiting > 0 && `${waiting} waiting`,
            dropped > 0 && `${dropped} dropped`,
          )}
        </span>
        {children}
      </div>
      {trouble && <Note tone="warn">The latest notice failed. {trouble}.</Note>}
    </li>
  );
}

const TOKEN_KEY = 'notifications.telegram.token';

function TokenForm({ reload }: { reload(): void }) {
  const { attempt, errorAt, note } = useProblems([TOKEN_KEY]);
  async function save({ token }: Record<string, string>) {
    if (!(await attempt(setTelegram('token', token?.trim())))) return;
    reload();
    await call('GET /notifications/bot').then(
      ({ bot }) => toast(`The token of @${bot} is saved.`),
      (error) => toast(`The token is saved, but it does not work. ${messageOf(error)}`, 'bad'),
    );
  }
  return (
    <div className="p-4">
      <Form submitLabel="Save" onSubmit={save}>
        <Field
          label="Bot token"
          hint="Send /newbot to @BotFather in Telegram to get one. It is stored in your config file."
          error={errorAt(TOKEN_KEY)}
        >
          <input name="token" type="password" autoComplete="off" className="input font-mono" required />
        </Field>
        {note}
      </Form>
    </div>
  );
}

async function removeToken(): Promise<void> {
  await ask({
    title: 'Remove the bot token?',
    text: 'It is deleted from your config file, and the bot sends and takes nothing more.',
    submitLabel: 'Remove',
    send: () => setTelegram('token', null),
  });
}

function Chats({
  telegram,
  reload,
  setStatus,
}: {
  telegram: NonNullable<Status['telegram']>;
  reload(): void;
  setStatus(status: Status): void;
}) {
  const [offer, setOffer] = useState<Api['POST /notifications/chats']>();
  const { chats, codeExpiresAt, trouble, attend } = telegram;
  const challenge = offer?.expiresAt === codeExpiresAt ? telegram.challenge : 'replaced';
  // A code that has worked is forgotten, so that nothing is said of it when the server no longer knows it.
  if (offer && challenge === 'paired') setOffer(undefined);
  async function pair() {
    const made = await call('POST /notifications/chats');
    setStatus(await call('GET /notifications'));
    setOffer(made);
  }
  const unpair = (id: number) =>
    withErrorToast(call('DELETE /notifications/chats/:id', { id: String(id) })).then(reload);
  return (
    <>
      {chats.length === 0 && <Empty>No chat is paired, so the bot obeys nobody.</Empty>}
      <ul className="divide-y empty:hidden">
        {chats.map((chat) => (
          <Receiver key={chat.id} of={chat}>
            <Button kind="quiet" onClick={() => unpair(chat.id)}>
              Unpair
            </Button>
          </Receiver>
        ))}
      </ul>
      <div className="grid gap-3 border-t p-4">
        {trouble && <Note tone="bad">{trouble}.</Note>}
        {offer && challenge === 'open' && (
          <Note tone="info">
            <a href={offer.link} target="_blank" rel="noreferrer" className="underline">
              Open @{offer.bot}
            </a>
            , or send it <code className="select-all font-semibold">/start {offer.code}</code> in a private chat. The
            code works once, until {timeOf(offer.expiresAt)}.
          </Note>
        )}
        {offer && challenge === 'expired' && <Note tone="warn">The code has expired.</Note>}
        {offer && challenge === 'replaced' && (
          <Note tone="warn">
            The code no longer works: another was made, the bot's settings have changed, or the server has restarted.
          </Note>
        )}
        {offer && challenge === 'spoiled' && (
          <Note tone="warn">
            The code no longer works: there were too many wrong guesses, or it was posted in a group.
          </Note>
        )}
        <div className="flex flex-wrap items-center justify-between gap-3">
          <label className="flex items-center gap-2">
            <input
              type="checkbox"
              checked={attend}
              onChange={() => withErrorToast(setTelegram('attend', !attend)).then(reload)}
            />
            Wait for my answer in Telegram when no app or terminal is open
          </label>
          <Button kind="primary" onClick={() => withErrorToast(pair())}>
            Pair a chat
          </Button>
        </div>
      </div>
    </>
  );
}

export function Notifications() {
  const loaded = useApi('GET /notifications');
  const { data, error, reload, setData } = loaded;
  usePolling(loaded, REFRESH_MS);
  if (!data) return <Loading error={error} />;
  const { fault, telegram, webhooks } = data;
  return (
    <>
      {error && <Note tone="bad">{error}</Note>}
      {fault && <Note tone="bad">{fault}</Note>}
      <Card title="Telegram" action={!error && telegram?.connected && <Badge tone="ok">Connected</Badge>}>
        {telegram ? <Chats telegram={telegram} reload={reload} setStatus={setData} /> : <TokenForm reload={reload} />}
        {telegram?.tokenInFile && (
          <details className="border-t">
            <summary className="cursor-pointer px-4 py-2 text-muted">Change the token</summary>
            <TokenForm reload={reload} />
            <div className="px-4 pb-4">
              <Button onClick={() => removeToken().then(reload)}>Remove the token</Button>
            </div>
          </details>
        )}
      </Card>
      <Card title="Webhooks">
        {webhooks.length === 0 && !fault && (
          <Empty>
            There are none. Give each a <code>url</code> and a <code>secret</code> under{' '}
            <code>notifications.webhooks</code> in your config file.
          </Empty>
        )}
        <ul className="divide-y empty:hidden">
          {webhooks.map((webhook) => (
            <Receiver key={webhook.name} of={webhook} detail={webhook.origin} />
          ))}
        </ul>
      </Card>
      <div className="flex flex-wrap items-center gap-3">
        <Button disabled={webhooks.length === 0 && !telegram?.chats.length} onClick={sendTest}>
          Send a test
        </Button>
        <p className="text-muted text-xs">
          Notices are counted since the server started, or since that bot's or webhook's settings last changed.
        </p>
      </div>
    </>
  );
}
