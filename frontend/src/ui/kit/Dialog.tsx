import * as Radix from "@radix-ui/react-dialog";
import { X } from "lucide-react";
import { Fragment, type KeyboardEvent, type ReactNode } from "react";
import { closeDialog, type Question } from "../../state/dialogs";
import { usePage } from "../../state/store";
import { Button, IconButton } from "./Button";

export function Dialogs() {
  return usePage((state) => state.dialogs).map((dialog) => (
    <Fragment key={dialog.id}>{"element" in dialog ? dialog.element : <Ask {...dialog} />}</Fragment>
  ));
}

// Radix hears Esc only from a moment after it has opened, and would lose a quick one.
function closeOnEscape(event: KeyboardEvent): void {
  if (event.key !== "Escape" || event.nativeEvent.isComposing) return;
  event.preventDefault();
  closeDialog();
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
    <Radix.Root open>
      <Radix.Portal>
        {/* A stray click must not cost a half-written prompt, nor a double click close what it opened. */}
        <Radix.Overlay
          className="dialog-overlay"
          onMouseDown={(event) => event.preventDefault()}
          onClick={(event) => bare && event.detail < 2 && closeDialog()}
        />
        <Radix.Content
          className="dialog"
          style={{ width }}
          {...(description ? {} : { "aria-describedby": undefined })}
          onKeyDown={closeOnEscape}
          onCloseAutoFocus={(event) => event.preventDefault()}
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

function Ask({ question, answer }: { question: Question; answer: (agreed: boolean) => void }) {
  const { title, description, preview, action, danger } = question;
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
  return (
    <Dialog title={title} description={description} footer={footer}>
      {preview && <pre className="dialog-preview">{preview}</pre>}
    </Dialog>
  );
}
