import { useState } from 'react';
import { messageOf } from '../../core/base/errors.ts';
import { signIn } from '../data/api.ts';
import { Form } from '../ui/form.tsx';
import { Field } from '../ui/primitives.tsx';

const WRONG_TOKEN = "That is not this server's token.";

const tokenIn = (text: string): string => (URL.canParse(text) && new URL(text).searchParams.get('token')) || text;

/** Asks for the token. The link that holds it may be pasted in its place. */
export function SignIn({ onSignedIn }: { onSignedIn(): void }) {
  const [error, setError] = useState<string>();
  async function submit({ token: typed = '' }: Record<string, string>) {
    const token = tokenIn(typed.trim());
    // The browser would refuse to send such characters in a header.
    if (/[^ -\xff]/.test(token)) return setError(WRONG_TOKEN);
    await signIn(token).then(
      (ok) => (ok ? onSignedIn() : setError(WRONG_TOKEN)),
      (refusal) => setError(messageOf(refusal)),
    );
  }
  return (
    <Form submitLabel="Sign in" onSubmit={submit}>
      <Field label="Token" hint="Run flightdeck in a terminal: it prints a link that signs you in." error={error}>
        <input name="token" type="password" className="input" required />
      </Field>
    </Form>
  );
}
