package ferrule.bench;

/** The calls from native code. */
final class NativeCalls implements Calls {
    private final Handles handles;

    NativeCalls(Handles handles) {
        this.handles = handles;
    }

    @Override
    public void getVersion(int count) {
        Floor.check(Floor.getVersion(count));
    }

    @Override
    public void getContext(int count) {
        Floor.check(Floor.getContext(count));
    }

    @Override
    public void recordEvent(int count) {
        Floor.check(Floor.recordEvent(count, handles.event, handles.stream));
    }

    @Override
    public void launch4(int count) {
        Floor.check(Floor.launch4(count, handles.empty4, handles.stream, handles.data));
    }

    @Override
    public void launch12(int count) {
        Floor.check(Floor.launch12(count, handles.empty12, handles.stream, handles.data));
    }
}
