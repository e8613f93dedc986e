package dev.baton.engine.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LinkedNodesTest {
  @Test
  void anyOrderOfMovesLeavesTheSameElementsAsInPlainLists() {
    Random random = new Random(1);
    List<LinkedNodes.Node> nodes = Stream.generate(LinkedNodes.Node::new).limit(8).toList();
    List<LinkedNodes<LinkedNodes.Node>> lists = List.of(new LinkedNodes<>(), new LinkedNodes<>());
    List<List<LinkedNodes.Node>> models = List.of(new ArrayList<>(), new ArrayList<>());
    for (int step = 0; step < 2000; step++) {
      LinkedNodes.Node node = nodes.get(random.nextInt(nodes.size()));
      int which = random.nextInt(2);
      List<LinkedNodes.Node> model = models.get(which);
      if (random.nextInt(3) == 0) {
        model.remove(node);
        lists.get(which).remove(node);
      } else {
        models.forEach(each -> each.remove(node));
        int at = random.nextInt(model.size() + 1);
        lists.get(which).add(node, at == model.size() ? null : model.get(at));
        model.add(at, node);
      }
      for (int i = 0; i < 2; i++) {
        LinkedNodes<LinkedNodes.Node> list = lists.get(i);
        assertThat(Stream.iterate(list.first(), Objects::nonNull, list::after))
            .containsExactlyElementsOf(models.get(i))
            .hasSize(list.size());
      }
    }
  }
}
