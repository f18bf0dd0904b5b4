package dev.varve.events;

import static dev.varve.events.Debezium.json;
import static dev.varve.streams.Topics.message;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.localkafka.LocalKafka;
import dev.varve.streams.SharedBroker;
import dev.varve.streams.Topics;
import dev.varve.testing.Story;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedBroker.class)
@Tag("slow")
class DialectTopicsTest extends Story {
  @Test
  void eachToolsMessagesAndKeysAreReadFromATopic(LocalKafka kafka) {
    Topics topics = new Topics(kafka);
    pipeline.source(topics.source()).settings("");
    String topic = topics.create("shop.all", 1);
    String canal =
        json("{'database':'shop','table':'canal','es':1000,'isDdl':false,'pkNames':['id'],%s}");
    String maxwell =
        json("{'database':'shop','table':'maxwell','ts':1,'type':'%s','data':{'id':%d}}");
    String maxwellKey = json("['shop','maxwell',[{'id':%d}]]");
    String goldenGate =
        json("{'table':'shop.gate','op_ts':'2024-03-01 10:00:00','primary_keys':['id'],%s}");
    topics.send(
        List.of(
            message(
                topic,
                0,
                null,
                canal.formatted(json("'type':'INSERT','data':[{'id':'1'},{'id':'2'}]"))),
            message(
                topic,
                0,
                null,
                canal.formatted(
                    json(
                        "'type':'UPDATE','data':[{'id':'3'},{'id':'2'}],'old':[{'id':'2'},{'id':'1'}]"))),
            message(topic, 0, maxwellKey.formatted(1), maxwell.formatted("insert", 1)),
            message(topic, 0, maxwellKey.formatted(2), maxwell.formatted("insert", 2)),
            message(topic, 0, maxwellKey.formatted(1), maxwell.formatted("delete", 1)),
            message(
                topic,
                0,
                "1",
                goldenGate.formatted(json("'op_type':'I','after':{'id':1,'a':1,'b':1}"))),
            message(
                topic,
                0,
                "1_x",
                goldenGate.formatted(json("'op_type':'U','after':{'id':1,'b':2}")))));

    run();

    assertThat(query("select id from shop.canal")).containsExactly("2", "3");
    assertThat(query("select id from shop.maxwell")).containsExactly("2");
    assertThat(query("select id, a, b from shop.gate")).containsExactly("1 | 1 | 2");
    assertVerified();
  }

  @Test
  void twoTopicsAreTwoServersOfAToolThatNamesNoConnector(LocalKafka kafka) {
    Topics topics = new Topics(kafka);
    pipeline.source(topics.source()).settings("defaults: {key: id}");
    String insert =
        json(
            "{'database':'shop','table':'orders','ts':1,'type':'insert','data':{'id':1,'v':'%s'}}");
    for (String server : List.of("north", "south")) {
      topics.send(
          List.of(message(topics.create("shop." + server, 1), 0, null, insert.formatted(server))));
    }
    assertThat(failingRun()).contains("two origins", "shop.north:shop.orders");

    pipeline.settings("defaults: {key: id}\ntables: {shop.both: {from: ['*:shop.orders']}}");
    run();
    assertThat(query("select v from shop.both")).containsExactly("north", "south");
  }
}
