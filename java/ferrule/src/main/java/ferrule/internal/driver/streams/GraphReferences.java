package ferrule.internal.driver.streams;

import ferrule.internal.core.Check;
import ferrule.internal.core.Frame;
import ferrule.internal.driver.context.InFlight;
import ferrule.internal.lifetime.Callback;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.lifetime.Lifetime;
import ferrule.internal.lifetime.Lifetimes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import jcuda.driver.CUDA_CHILD_GRAPH_NODE_PARAMS;
import jcuda.driver.CUgraph;
import jcuda.driver.CUgraphChildGraphNodeOwnership;
import jcuda.driver.CUgraphExec;
import jcuda.driver.CUgraphNode;
import jcuda.driver.CUgraphNodeParams;
import jcuda.driver.CUgraphNodeType;

/**
 * The callbacks and direct buffers that a graph refers to. They stay reachable from the outermost graph, from its
 * clones and executables, and from each launch until it completes.
 */
public final class GraphReferences {
    /** Attached to a graph or executable, and to each node that has an entry in it. */
    private static final class Kept {
        /** By the node's lifetime, or by a key of their own where the node is not known. The sets never change. */
        final Map<Object, Set<Object>> byNode = new HashMap<>();
    }

    private GraphReferences() {
    }

    /** After a call that added or changed a node of a graph. */
    public static void keep(Frame frame, CUgraphNode node) {
        if (!frame.borrowed().isEmpty()) {
            Lifetime ofNode = Handles.lifetime(node, CUgraphNode.class);
            Kept kept = keep(root(ofNode), ofNode, frame.borrowed(), true);
            if (kept != null && ofNode.attachment(Kept.class) != kept) {
                ofNode.attach(kept);
                Lifetimes.onEnd(ofNode, () -> kept.byNode.remove(ofNode));
            }
        }
    }

    /** After a call that changed a node of an executable. */
    public static void keep(Frame frame, CUgraphExec executable, CUgraphNode node) {
        if (!frame.borrowed().isEmpty()) {
            Lifetime holder = Handles.lifetime(executable, CUgraphExec.class);
            Lifetime ofNode = Handles.lifetime(node, CUgraphNode.class);
            // Nothing can read an executable's parameters back, so each update replaces the last one whole.
            keep(holder, Collections.singleton(ofNode), frame.borrowed(), false);
            keep(holder, ofNode, Collections.emptyList(), true);
        }
    }

    static void captured(long graph, List<Object> objects) {
        keep(root(Lifetimes.findOrStart(CUgraph.class, graph, null)), new Object(), objects, false);
    }

    private static Kept keep(Lifetime holder, Object node, List<Object> objects, boolean buffersStay) {
        Kept kept = keptBy(holder);
        if (kept == null) {
            return null;
        }
        Set<Object> all = Collections.newSetFromMap(new IdentityHashMap<>());
        Lifetimes.LOCK.lock();
        try {
            all.addAll(kept.byNode.getOrDefault(node, Collections.emptySet()));
            // A callback is replaced. A buffer stays, since parameters that were read back hold its bare address.
            all.removeIf(object -> !buffersStay || object instanceof Callback);
            all.addAll(objects);
            kept.byNode.put(node, all);
        } finally {
            Lifetimes.LOCK.unlock();
        }
        return kept;
    }

    private static Kept keptBy(Lifetime holder) {
        Lifetimes.LOCK.lock();
        try {
            if (holder != null && holder.attachment(Kept.class) == null) {
                holder.attach(new Kept());
            }
            return holder == null ? null : holder.attachment(Kept.class);
        } finally {
            Lifetimes.LOCK.unlock();
        }
    }

    private static Map<Object, Set<Object>> snapshot(Lifetime holder) {
        Kept kept = holder == null ? null : holder.attachment(Kept.class);
        if (kept == null) {
            return Collections.emptyMap();
        }
        Lifetimes.LOCK.lock();
        try {
            return new HashMap<>(kept.byNode);
        } finally {
            Lifetimes.LOCK.unlock();
        }
    }

    private static Map<Object, Set<Object>> snapshot(CUgraph graph) {
        return snapshot(root(Handles.known(graph, CUgraph.class)));
    }

    private static Lifetime root(Lifetime part) {
        Lifetime owner = Lifetimes.ownerOf(part);
        return owner == null ? part : root(owner);
    }

    public static void inherit(CUgraph clone, CUgraph original) {
        inherit(Handles.lifetime(clone, CUgraph.class), snapshot(original));
    }

    /** After an instantiation, or an update, which replaces the parameters of every node. */
    public static void inherit(CUgraphExec executable, CUgraph graph) {
        inherit(Handles.lifetime(executable, CUgraphExec.class), snapshot(graph));
    }

    private static void inherit(Lifetime heir, Map<Object, Set<Object>> objects) {
        if (heir != null && objects.isEmpty()) {
            heir.detach(Kept.class);
        } else if (heir != null) {
            Kept kept = new Kept();
            kept.byNode.putAll(objects);
            heir.attach(kept);
        }
    }

    /** Before a call that copies a graph into a node. */
    public static void borrowFrom(Frame frame, CUgraph child) {
        snapshot(child).values().forEach(objects -> objects.forEach(frame::borrow));
    }

    /** The driver crashes on a graph that is its own child. */
    public static void embed(Frame frame, CUgraph parent, CUgraph child) {
        if (Handles.value(child) != 0 && Handles.value(child) == Handles.value(parent)) {
            throw Check.wrong(frame.function(), "childGraph", "is the graph that it would be added to");
        }
        borrowFrom(frame, child);
    }

    public static void launched(CUgraphExec executable, long stream) {
        Lifetime lifetime = Handles.known(executable);
        if (lifetime != null && lifetime.attachment(Kept.class) != null) {
            List<Object> objects = new ArrayList<>(snapshot(lifetime).values());
            long graph = StreamWork.capturingInto(stream);
            if (graph == 0) {
                InFlight.hold(stream, objects, Collections.emptyList());
            } else {
                captured(graph, objects);
            }
        }
    }

    public static Lifetime graphOf(CUgraphNode node) {
        return Lifetimes.ownerOf(Handles.known(node, CUgraphNode.class));
    }

    /** The bodies of a conditional node belong to it, and so does a child graph that was moved into it. */
    public static void adoptGraphs(CUgraphNode node, CUgraphNodeParams parameters) {
        if (parameters.type == CUgraphNodeType.CU_GRAPH_NODE_TYPE_GRAPH
                && parameters.graph.ownership == CUgraphChildGraphNodeOwnership.CU_GRAPH_CHILD_GRAPH_OWNERSHIP_MOVE) {
            Lifetimes.addOwner(Handles.lifetime(parameters.graph.graph, CUgraph.class), Handles.known(node));
        }
        if (parameters.type == CUgraphNodeType.CU_GRAPH_NODE_TYPE_CONDITIONAL) {
            for (CUgraph body : parameters.conditional.phGraph_out) {
                Handles.created(body, CUgraph.class, Handles.value(body), Handles.known(node));
            }
        }
    }

    public static long writeGraph(Frame frame, CUDA_CHILD_GRAPH_NODE_PARAMS parameters) {
        long graph = Handles.optional(parameters.graph, frame.function(), "graph");
        borrowFrom(frame, parameters.graph);
        return graph;
    }

    public static void readGraph(Frame frame, CUDA_CHILD_GRAPH_NODE_PARAMS parameters, long graph) {
        parameters.graph = Handles.found(new CUgraph(), CUgraph.class, graph);
    }
}
