import { Component, type ReactNode } from "react";
import { reportError } from "../../api/errors";
import { Banner, Button } from "../kit";

interface BoundaryProps {
  /** What to call the part when it fails. Without a name it just goes. */
  name?: string;
  children: ReactNode;
}

/** Keeps an error in one part from blanking the page. Only a person draws the part again, so it cannot loop. */
export class Boundary extends Component<BoundaryProps, { failed: boolean }> {
  override state = { failed: false };

  static getDerivedStateFromError() {
    return { failed: true };
  }

  override componentDidCatch(error: unknown): void {
    reportError(error);
  }

  override render() {
    const { name, children } = this.props;
    if (!this.state.failed) return children;
    const again = <Button onClick={() => this.setState({ failed: false })}>Try again</Button>;
    return (
      name && (
        <Banner tone="error" actions={again}>
          {name} hit an error, which is in the journal. Your programs go on.
        </Banner>
      )
    );
  }
}
