import type { VNode } from 'preact';
import { Dialog, Field, openDialog, useCloseDialog } from './dialog';

export type Access = 'read' | 'write';

/** Calls that are refused together share one question. */
const questions = new Map<Access, Promise<boolean>>();

export function tokenFor(access: Access): string | null {
  return sessionStorage.getItem(access);
}

/** False if the person backs out. */
export function askForToken(access: Access): Promise<boolean> {
  const question = questions.get(access) ?? ask(access).finally(() => questions.delete(access));
  questions.set(access, question);
  return question;
}

async function ask(access: Access): Promise<boolean> {
  const refused = tokenFor(access) !== null;
  sessionStorage.removeItem(access);
  await openDialog(<TokenDialog access={access} refused={refused} />);
  return tokenFor(access) !== null;
}

function TokenDialog({ access, refused }: Readonly<{ access: Access; refused: boolean }>): VNode {
  const close = useCloseDialog();
  const keep = (fields: FormData): void => {
    sessionStorage.setItem(access, String(fields.get('token')).trim());
    close();
  };
  return (
    <Dialog title={`Enter the ${access} token`} confirm="Continue" onSubmit={keep}>
      <p class="muted">
        {refused
          ? 'That token was refused.'
          : `It is the gateway's STOCKLINE_${access.toUpperCase()}_TOKEN. This tab keeps it until you close it.`}
      </p>
      <Field label="Token" name="token" type="password" pattern=" *[!-~]+ *" />
    </Dialog>
  );
}
