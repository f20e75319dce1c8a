import * as Radix from "@radix-ui/react-dialog";
import { X } from "lucide-react";
import { Fragment, type ReactNode } from "react";
import { create } from "zustand";
import { focusTerminal } from "../../state/actions";
import { Button, IconButton } from "./Button";

interface Open {
  id: number;
  element: ReactNode;
  closed?: () => void;
  opener: Element | null;
}

const useDialogs = create<{ stack: Open[] }>(() => ({ stack: [] }));
let lastId = 0;

/** Shows an element that draws a `Dialog`, above any that is open. */
export function openDialog(element: ReactNode, closed?: () => void): void {
  const open = { id: ++lastId, element, closed, opener: document.activeElement };
  useDialogs.setState(({ stack }) => ({ stack: [...stack, open] }));
}

/** Closes the topmost dialog. */
export function closeDialog(): void {
  const { stack } = useDialogs.getState();
  useDialogs.setState({ stack: stack.slice(0, -1) });
  const top = stack.at(-1);
  top?.closed?.();
  setTimeout(() => refocus(top?.opener));
}

export function isDialogOpen(): boolean {
  return useDialogs.getState().stack.length > 0;
}

export function Dialogs() {
  return useDialogs((state) => state.stack).map(({ id, element }) => <Fragment key={id}>{element}</Fragment>);
}

interface DialogProps {
  title: string;
  description?: ReactNode;
  /** The buttons. One of type "submit" calls `onSubmit`, as does Enter in a field. */
  footer?: ReactNode;
  onSubmit?: () => void;
  width?: number;
  /** Leaves out the heading and the padding. */
  bare?: boolean;
  children?: ReactNode;
}

/** Esc and the close button close it. The field with `autoFocus`, or else the first, takes the keys. */
export function Dialog({ title, description, footer, onSubmit, width = 480, bare, children }: DialogProps) {
  return (
    <Radix.Root open onOpenChange={closeDialog}>
      <Radix.Portal>
        <Radix.Overlay className="dialog-overlay" />
        <Radix.Content
          className="dialog"
          style={{ width }}
          {...(description ? {} : { "aria-describedby": undefined })}
          // A stray click must not cost a half-written prompt.
          onInteractOutside={(event) => bare || event.preventDefault()}
        >
          <Radix.Title className={bare ? "sr-only" : "dialog-title"}>{title}</Radix.Title>
          {description && <Radix.Description className="dialog-description">{description}</Radix.Description>}
          {bare ? (
            children
          ) : (
            <>
              <form
                onSubmit={(event) => {
                  event.preventDefault();
                  onSubmit?.();
                }}
              >
                {children && <div className="dialog-body">{children}</div>}
                {footer && <div className="dialog-footer">{footer}</div>}
              </form>
              <IconButton className="dialog-close" icon={X} label="Close" onClick={closeDialog} />
            </>
          )}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

// The keys go back where they were, unless what the dialog did has put them somewhere.
function refocus(opener: Element | null | undefined): void {
  if (document.activeElement === document.body && opener instanceof HTMLElement) opener.focus();
  if (document.activeElement === document.body) focusTerminal();
}

interface Question {
  title: string;
  description?: ReactNode;
  body?: ReactNode;
  /** The words on the button that agrees. */
  action: string;
  danger?: boolean;
}

/** Asks a question. Closing the dialog in any other way is a no. */
export function confirm({ title, description, body, action, danger }: Question): Promise<boolean> {
  return new Promise((answer) => {
    const agree = () => {
      answer(true);
      closeDialog();
    };
    const footer = (
      <>
        <Button onClick={closeDialog} autoFocus={danger}>
          Cancel
        </Button>
        <Button variant={danger ? "danger" : "primary"} onClick={agree} autoFocus={!danger}>
          {action}
        </Button>
      </>
    );
    openDialog(
      <Dialog title={title} description={description} footer={footer}>
        {body}
      </Dialog>,
      () => answer(false),
    );
  });
}
